// Does what its argument names, which smelt has to stop with a message.
#include "show.h"
#include "thrower.h"
#include "user.h"

static wasm_rt_memory_t memory;
static wasm_rt_funcref_table_t functions;
static wasm_rt_externref_table_t objects;
static u64 answer;
static f64 scale;

void w2c_env_visit(struct w2c_env* env, u32 action) {}
u32 w2c_store_peek(struct w2c_store* store, u32 address) { return 0; }
wasm_rt_memory_t* w2c_store_memory(struct w2c_store* store) { return &memory; }
wasm_rt_funcref_table_t* w2c_store_0x5F_indirect_function_table(struct w2c_store* store) {
  return &functions;
}
wasm_rt_externref_table_t* w2c_store_objects(struct w2c_store* store) { return &objects; }
u64* w2c_store_answer(struct w2c_store* store) { return &answer; }
f64* w2c_store_scale(struct w2c_store* store) { return &scale; }

int main(int argc, char** argv) {
  const char* mistake = argv[1];
  static u8 bytes[65536];
  if (strcmp(mistake, "unallocated") != 0) {
    wasm_rt_allocate_memory(&memory, strcmp(mistake, "small") != 0, 1, false, 65536);
  }
  if (strcmp(mistake, "replaced") == 0) memory.data = bytes;
  wasm_rt_allocate_funcref_table(&functions, 4, 4);
  wasm_rt_allocate_externref_table(&objects, 1, 1);

  static w2c_user user;
  wasm2c_user_instantiate(&user, NULL);
  if (strcmp(mistake, "unprotected") == 0) w2c_user_call(&user, 0, 0);

  static w2c_thrower thrower;
  wasm2c_thrower_instantiate(&thrower, NULL);
  DO(w2c_thrower_throw_private(&thrower));
  if (strcmp(mistake, "payload") == 0) wasm_rt_exception();
  return 0;
}
