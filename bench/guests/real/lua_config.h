// Comes before each of Lua's own files, in every build.
//
// Lua raises errors with longjmp, which WebAssembly has only with exception handling. Not every
// runtime has that, and the script raises no error, so here an error ends the program.

#ifndef SMELT_BENCH_GUESTS_REAL_LUA_CONFIG_H_
#define SMELT_BENCH_GUESTS_REAL_LUA_CONFIG_H_

#define _SETJMP_H  // The header's guard. WASI's header refuses to compile.
#define luai_jmpbuf int
#define LUAI_TRY(state, jump, body) {body}
#define LUAI_THROW(state, jump) bench_lua_fail(state)

struct lua_State;
_Noreturn void bench_lua_fail(struct lua_State* state);

// WASI has no <signal.h>.
#define l_signalT int

// These come from addresses and clocks otherwise, and every run must do the same work.
#define luai_makeseed(state) 1U
#define l_randomizePivot() 1U

#endif  // SMELT_BENCH_GUESTS_REAL_LUA_CONFIG_H_
