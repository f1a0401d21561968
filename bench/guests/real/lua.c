// Lua 5.4: an iteration makes an interpreter, and compiles and runs lua.lua in it.

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>

#include "corpus.h"
#include "driver.h"
#include "lua_config.h"

enum { kTextSize = 32 << 10 };

static const char kScript[] = {
#embed "lua.lua"
};

static const luaL_Reg kLibraries[] = {{LUA_GNAME, luaopen_base},
                                      {LUA_STRLIBNAME, luaopen_string},
                                      {LUA_TABLIBNAME, luaopen_table},
                                      {LUA_MATHLIBNAME, luaopen_math}};

static const uint8_t* text;

_Noreturn void bench_lua_fail(lua_State* state) {
  const char* message = lua_tostring(state, -1);
  fprintf(stderr, "failed: %s\n", message ? message : "Lua raised an error");
  exit(1);
}

static void prepare(void) { text = corpus_archive(kTextSize); }

static uint64_t iterate(void) {
  lua_State* state = luaL_newstate();
  bench_require(state != NULL, "making the interpreter");
  for (size_t i = 0; i < sizeof kLibraries / sizeof *kLibraries; i++) {
    luaL_requiref(state, kLibraries[i].name, kLibraries[i].func, 1);
  }
  luaL_loadbuffer(state, kScript, sizeof kScript, "=lua.lua");
  lua_pushlstring(state, (const char*)text, kTextSize);
  lua_call(state, 1, 1);
  size_t size;
  const char* answer = luaL_checklstring(state, -1, &size);
  const uint64_t digest = corpus_digest(0, answer, size);
  lua_close(state);
  return digest;
}

const BenchProgram bench_programs[] = {{"lua", prepare, iterate, NULL}, {0}};
