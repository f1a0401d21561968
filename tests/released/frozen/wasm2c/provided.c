// A host that allocates what a module imports.
#include "show.h"
#include "user.h"

struct w2c_store {
  wasm_rt_memory_t memory;
  wasm_rt_funcref_table_t functions;
  wasm_rt_externref_table_t objects;
  u64 answer;
  f64 scale;
};

u32 w2c_store_peek(struct w2c_store* store, u32 address) {
  if (address >= store->memory.size) wasm_rt_trap(WASM_RT_TRAP_OOB);
  return store->memory.data[address];
}
wasm_rt_memory_t* w2c_store_memory(struct w2c_store* store) { return &store->memory; }
wasm_rt_funcref_table_t* w2c_store_0x5F_indirect_function_table(struct w2c_store* store) {
  return &store->functions;
}
wasm_rt_externref_table_t* w2c_store_objects(struct w2c_store* store) { return &store->objects; }
u64* w2c_store_answer(struct w2c_store* store) { return &store->answer; }
f64* w2c_store_scale(struct w2c_store* store) { return &store->scale; }

// By value, so the memory and tables move after they are allocated.
static struct w2c_store make_store(void) {
  struct w2c_store store = {.answer = 7, .scale = 10};
  wasm_rt_allocate_memory(&store.memory, wasm2c_user_min_store_memory,
                          wasm2c_user_max_store_memory + 2, wasm2c_user_is64_store_memory,
                          wasm2c_user_pagesize_store_memory);
  wasm_rt_allocate_funcref_table(&store.functions,
                                 wasm2c_user_min_store_0x5F_indirect_function_table, 6);
  wasm_rt_allocate_externref_table(&store.objects, wasm2c_user_min_store_objects,
                                   wasm2c_user_max_store_objects);
  return store;
}

int main(void) {
  wasm_rt_init();
  static struct w2c_store store;
  store = make_store();
  SHOW(store.memory.max_pages);
  SHOW(store.objects.max_size);
  store.functions.data[0] =
      (wasm_rt_funcref_t){.func_type = wasm2c_user_get_func_type(1, 1, WASM_RT_I32, WASM_RT_I32),
                          .func = (wasm_rt_function_ptr_t)w2c_store_peek,
                          .module_instance = &store};
  static w2c_user user;
  DO(wasm2c_user_instantiate(&user, &store));

  SHOW(user.w2c_store_memory == &store.memory);
  SHOW(w2c_user_call(&user, 0, 33));
  SHOW(w2c_user_call(&user, 0, 65536));
  SHOW(w2c_user_call(&user, 3, 1));
  SHOW(w2c_user_grow(&user, 7));
  SHOW(w2c_user_grow(&user, 1));
  SHOW(store.memory.pages);
  SHOW(w2c_user_peek(&user, 8 * 65536 - 1));
  SHOW(w2c_user_grow_table(&user, 2));
  SHOW(w2c_user_grow_table(&user, 1));
  SHOW(store.functions.size);
  SHOW(wasm_rt_grow_externref_table(&store.objects, 2, &user));
  SHOW(w2c_user_object(&user, 2) == &user);
  w2c_user_halve(&user);
  SHOW(store.scale);

  wasm_rt_free_memory(&store.memory);
  wasm_rt_free_funcref_table(&store.functions);
  wasm_rt_free_externref_table(&store.objects);
  wasm2c_user_free(&user);
  wasm_rt_free();
  return 0;
}
