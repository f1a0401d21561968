// A module's own memory, tables and globals, seen from the host and from a second module.
#include "show.h"
#include "store.h"
#include "user.h"

struct w2c_env {
  w2c_store* store;
};

static void show_memory(const wasm_rt_memory_t* memory) {
  printf("%" PRIu64 " of %" PRIu64 " pages of %u, %" PRIu64 " bytes, is64 %d, \"%s\", last %d\n",
         memory->pages, memory->max_pages, memory->page_size, memory->size, memory->is64,
         (const char*)memory->data + 16, memory->data[memory->size - 1]);
}

void w2c_env_look(struct w2c_env* env) { show_memory(&env->store->w2c_memory); }

static u32 add_offset(void* offset, u32 n) { return n + *(u32*)offset; }

static u32 call(wasm_rt_funcref_t function, u32 n) {
  return ((u32 (*)(void*, u32))function.func)(function.module_instance, n);
}

static void use_memory(w2c_store* store) {
  wasm_rt_memory_t* memory = w2c_store_memory(store);
  SHOW(memory == w2c_store_memory_again(store));
  show_memory(memory);
  SHOW(w2c_store_peek(store, 65536));
  SHOW(w2c_store_grow(store, 1));
  memory->data[65536] = 7;
  SHOW(w2c_store_peek(store, 65536));
  SHOW(wasm_rt_grow_memory(memory, 1));
  SHOW(wasm_rt_grow_memory(memory, 4));
  memory->max_pages = 3;
  SHOW(w2c_store_grow(store, 1));
  memory->max_pages = 6;
}

static void use_tables(w2c_store* store) {
  static u32 offset = 100;
  wasm_rt_funcref_table_t* table = w2c_store_0x5F_indirect_function_table(store);
  wasm_rt_func_type_t unary = wasm2c_store_get_func_type(1, 1, WASM_RT_I32, WASM_RT_I32);
  wasm_rt_func_type_t plain = wasm2c_store_get_func_type(0, 0);
  SHOW(wasm2c_store_get_func_type(1, 1, WASM_RT_I32, WASM_RT_F32) == NULL);
  SHOW(memcmp(unary, wasm2c_user_get_func_type(1, 1, WASM_RT_I32, WASM_RT_I32), 32) == 0);
  SHOW(memcmp(unary, plain, 32) == 0);
  SHOW(table->size * 100 + table->max_size);
  SHOW(table->data[0].func_type == unary);
  SHOW(table->data[2].func == NULL);
  SHOW(call(table->data[0], 21));
  SHOW(call(table->data[1], 1 << 30));

  wasm_rt_funcref_t own = {unary, (wasm_rt_function_ptr_t)add_offset, {NULL}, &offset};
  table->data[2] = own;
  SHOW(w2c_store_call(store, 2, 1));
  table->data[2].func_type = plain;
  SHOW(w2c_store_call(store, 2, 1));
  table->data[2] = table->data[0];
  SHOW(w2c_store_call(store, 2, 4));
  table->data[2] = wasm_rt_funcref_null_value;
  SHOW(w2c_store_call(store, 2, 4));

  table->data[1] = own;
  DO(w2c_store_copy(store, 1, 0, 2));
  SHOW(table->data[2].module_instance == &offset);
  SHOW(w2c_store_call(store, 1, 5) * 1000 + w2c_store_call(store, 2, 5));
  DO(w2c_store_copy(store, 0, 3, 2));
  table->data[3] = own;
  SHOW(w2c_store_get(store, 3).func == own.func);
  DO(w2c_store_init(store, 3));
  SHOW(call(table->data[3], 8));
  DO(w2c_store_set(store, 3, own));
  SHOW(call(table->data[3], 8));
  SHOW(call(w2c_store_get(store, 0), 8));

  SHOW(w2c_store_grow_table(store, 2));
  SHOW(call(table->data[table->size - 1], 16));
  SHOW(wasm_rt_grow_funcref_table(table, 1, own));
  SHOW(w2c_store_call(store, 6, 1));
  SHOW((s32)wasm_rt_grow_funcref_table(table, 3, own));

  wasm_rt_externref_table_t* objects = w2c_store_objects(store);
  SHOW(w2c_store_keep(store, &offset));
  SHOW(objects->size);
  SHOW(objects->max_size);
  SHOW(objects->data[100] == &offset);
  objects->data[0] = store;
  SHOW(w2c_store_object(store, 0) == store);
}

int main(void) {
  wasm_rt_init();
  w2c_store store;
  struct w2c_env env = {&store};
  wasm2c_store_instantiate(&store, &env);
  use_memory(&store);
  use_tables(&store);
  SHOW(*w2c_store_answer(&store));
  *w2c_store_scale(&store) = 8;

  w2c_user user;
  wasm2c_user_instantiate(&user, &store);
  SHOW(w2c_user_memory(&user) == w2c_store_memory(&store));
  SHOW(w2c_user_peek(&user, 32));
  SHOW(w2c_user_peek(&user, 1 << 30));
  SHOW(w2c_user_grow(&user, 2));
  show_memory(w2c_store_memory(&store));
  w2c_user_halve(&user);
  SHOW(w2c_store_scaled(&store, 3));
  SHOW(w2c_user_scale(&user) == w2c_store_scale(&store));
  SHOW(w2c_store_call(&store, 3, 1));
  SHOW(w2c_user_call(&user, 0, 1));
  SHOW(w2c_user_grow_table(&user, 1));
  SHOW(store.w2c_0x5F_indirect_function_table.size);

  w2c_store other;
  wasm2c_store_instantiate(&other, &env);
  show_memory(w2c_store_memory(&other));
  wasm2c_store_free(&other);
  wasm2c_store_free(&store);
  wasm2c_user_free(&user);
  wasm_rt_free();
  return 0;
}
