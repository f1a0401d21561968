// Times calls into small.wat and the making of its instances, under smelt and stock wasm2c in one
// process. Each round samples every case once, and a case's figure is its best sample.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "library.h"
#include "ours.h"
#include "polled.h"
#include "stock.h"
#include "wasm-rt-exceptions.h"
#include "wasm-rt-impl.h"

enum { ROUNDS = 400 };

static ours_instance* ours;
static polled_instance* polled;
static w2c_stock stock;
static library_instance* library;
static smelt_callback callback;
static smelt_snapshot* snapshot;

// From bare.c.
bool stock_calls(uint32_t count);
bool layer_calls(uint32_t count);

static void require(bool holds) {
  if (holds) return;
  (void)fputs("a call gave a wrong result\n", stderr);
  exit(1);
}

static uint32_t next(void* context, uint32_t value) { return (void)context, value + 1; }
uint32_t w2c_env_next(struct w2c_env* env, uint32_t value) { return next(env, value); }
static const ours_imports imports = {.import_env_next = next};

static uint32_t add(uint32_t a, uint32_t b) { return a + b; }
static uint32_t (*volatile native_add)(uint32_t, uint32_t) = add;

// What smelt's calls include. The buffer is saved in a function of its own, as a host would have
// it.
__attribute__((noinline)) static bool stock_add(uint32_t a, uint32_t b, uint32_t* sum) {
  if (wasm_rt_impl_try() != 0) return false;
  *sum = w2c_stock_add(&stock, a, b);
  return true;
}

__attribute__((noinline)) static bool stock_ask(uint32_t value, uint32_t* result) {
  if (wasm_rt_impl_try() != 0) return false;
  *result = w2c_stock_ask(&stock, value);
  return true;
}

__attribute__((noinline)) static bool stock_fails(void) {
  if (wasm_rt_impl_try() != 0) return true;
  w2c_stock_fail(&stock);
  return false;
}

static bool stock_instance(void) {
  w2c_stock made;
  wasm2c_stock_instantiate(&made, NULL);
  bool has_data = w2c_stock_memory(&made)->data[1024] == 'a';
  wasm2c_stock_free(&made);
  return has_data;
}

static bool our_instance(void) {
  ours_instance* made = NULL;
  if (ours_create(&imports, NULL, &made) != SMELT_OK) return false;
  bool has_data = ours_get_memory(made)->base[1024] == 'a';
  ours_destroy(made);
  return has_data;
}

// Many alive at once, so that nearly all need address space of their own.
enum { BATCH = 256 };

static bool stock_batch(void) {
  static w2c_stock made[BATCH];
  for (int i = 0; i < BATCH; ++i) wasm2c_stock_instantiate(&made[i], NULL);
  bool has_data = w2c_stock_memory(&made[BATCH - 1])->data[1024] == 'a';
  for (int i = 0; i < BATCH; ++i) wasm2c_stock_free(&made[i]);
  return has_data;
}

static bool our_batch(void) {
  static ours_instance* made[BATCH];
  for (int i = 0; i < BATCH; ++i) require(ours_create(&imports, NULL, &made[i]) == SMELT_OK);
  bool has_data = ours_get_memory(made[BATCH - 1])->base[1024] == 'a';
  for (int i = 0; i < BATCH; ++i) ours_destroy(made[i]);
  return has_data;
}

static void bare_stock(uint32_t count) { require(stock_calls(count)); }
static void bare_layer(uint32_t count) { require(layer_calls(count)); }

static uint32_t (*volatile native_next)(void*, uint32_t) = next;

static void back_native(uint32_t count) {
  uint32_t value = 0;
  for (uint32_t i = 0; i < count; ++i) value = native_next(NULL, value);
  require(value == count);
}

static void back_ours(uint32_t count) {
  uint32_t value = 0;
  require(library_call_repeat(library, callback.pointer, count, &value) == SMELT_OK &&
          value == count);
}

static bool use(library_instance* instance) {
  return library_get_memory(instance)->base[0x100000] == 7 &&
         library_call_dirty(instance) == SMELT_OK;
}

static bool use_new(const smelt_snapshot* from) {
  library_instance* made = NULL;
  smelt_status status =
      from ? library_create_from(from, NULL, NULL, &made) : library_create(NULL, NULL, &made);
  bool good = status == SMELT_OK && use(made);
  library_destroy(made);
  return good;
}

// `step` is true if iteration `i` gave the right answer. It has `out` for a result.
#define CASE(name, step)                                  \
  static void name(uint32_t count) {                      \
    __attribute__((unused)) uint32_t out = 0;             \
    for (uint32_t i = 0; i < count; ++i) require((step)); \
  }

CASE(call_native, native_add(i, 1) == i + 1)
CASE(call_ours, ours_call_add(ours, i, 0, &out) == SMELT_OK && out == i + 1)
CASE(call_polled, polled_call_add(polled, i, 0, &out) == SMELT_OK && out == i + 1)
CASE(call_stock, stock_add(i, 0, &out) && out == i + 1)
CASE(ask_ours, ours_call_ask(ours, i, &out) == SMELT_OK && out == i + 1)
CASE(ask_stock, stock_ask(i, &out) && out == i + 1)
CASE(trap_ours, ours_call_fail(ours) == SMELT_TRAP_UNREACHABLE)
CASE(trap_stock, stock_fails())
CASE(make_ours, our_instance())
CASE(make_stock, stock_instance())
CASE(batch_ours, our_batch())
CASE(batch_stock, stock_batch())
CASE(fresh_created, use_new(NULL))
CASE(fresh_copied, use_new(snapshot))
CASE(fresh_restored,
     use(library) && smelt_snapshot_restore(snapshot, library_guest(library)) == SMELT_OK)

typedef struct {
  const char* name;
  void (*run)(uint32_t count);
  uint32_t count;
  uint32_t items;  // in each of the `count`
  double best;     // nanoseconds
} timing;

// The first of each pair is the baseline.
static timing pairs[][2] = {
    {{"a native indirect call", call_native, 200000, 1, 0},
     {"A call into a trivial export", call_ours, 200000, 1, 0}},
    {{"a native indirect call", call_native, 200000, 1, 0},
     {"The same, with `--interruptible`", call_polled, 200000, 1, 0}},
    {{"wasm2c, in `wasm_rt_impl_try`", call_stock, 2000, 1, 0},
     {"A call into a trivial export", call_ours, 200000, 1, 0}},
    {{"wasm2c, in `wasm_rt_impl_try`", ask_stock, 2000, 1, 0},
     {"A call that calls the host", ask_ours, 200000, 1, 0}},
    {{"wasm2c", trap_stock, 1000, 1, 0}, {"A call that traps", trap_ours, 20000, 1, 0}},
    {{"wasm2c", make_stock, 100, 1, 0},
     {"Creating and destroying an instance", make_ours, 100, 1, 0}},
    {{"wasm2c", batch_stock, 1, BATCH, 0}, {"The same, 256 at a time", batch_ours, 1, BATCH, 0}},
    {{"a native indirect call", back_native, 200000, 1, 0},
     {"A callback", back_ours, 200000, 1, 0}},
    {{"wasm2c", bare_stock, 200000, 1, 0},
     {"A call through the wasm2c layer", bare_layer, 200000, 1, 0}},
    {{"creating and initialising it", fresh_created, 1, 1, 0},
     {"Writing 64 KiB of a 16 MiB instance, and restoring it", fresh_restored, 20, 1, 0}},
    {{"creating and initialising it", fresh_created, 1, 1, 0},
     {"The same, with a new instance from the snapshot", fresh_copied, 20, 1, 0}},
};

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void sample(timing* which) {
  double start = now();
  which->run(which->count);
  double each = (now() - start) / which->count / which->items;
  if (which->best == 0 || each < which->best) which->best = each;
}

int main(void) {
  wasm_rt_init();
  wasm2c_stock_instantiate(&stock, NULL);
  require(ours_create(&imports, NULL, &ours) == SMELT_OK);
  require(polled_create(&(polled_imports){.import_env_next = next}, NULL, &polled) == SMELT_OK);
  require(library_create(NULL, NULL, &library) == SMELT_OK);
  require(library_callback_i_i(library, next, NULL, &callback) == SMELT_OK);
  require(smelt_snapshot_create(library_guest(library), &snapshot) == SMELT_OK);

  const size_t count = sizeof pairs / sizeof *pairs;
  for (size_t round = 0; round < ROUNDS; ++round) {
    for (size_t i = 0; i < 2 * count; ++i) sample(&pairs[i / 2][(i + round) % 2]);
  }
  puts("| What | smelt | Against | Its time | Ratio |\n|---|--:|---|--:|--:|");
  for (size_t i = 0; i < count; ++i) {
    const timing* pair = pairs[i];
    printf("| %s | %.1f ns | %s | %.1f ns | %.3g |\n", pair[1].name, pair[1].best, pair[0].name,
           pair[0].best, pair[1].best / pair[0].best);
  }
  return 0;
}
