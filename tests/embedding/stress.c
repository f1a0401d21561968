// 1,000 live instances, then 100,000 cycles of create, call, trap and destroy on 8 threads. It
// checks every result, and that the process ends with the mappings and descriptors it should have.
// hosts_test.cc also runs it under the sanitizers, which check the heap and look for races.
#define _GNU_SOURCE
#include <pthread.h>
#include <smelt/wasi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "counter.h"
#include "plugin.h"

enum { LIVE = 1000, CYCLES = 100000, THREADS = 8, PAGE = 65536, MOST_SPARES = 16 };

#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))

static void fail(int line, const char* text) {
  (void)fprintf(stderr, "line %d: %s (%s)\n", line, text, smelt_last_message());
  exit(1);
}

// Gives the instance's own number, or traps.
static uint32_t ask(void* number, uint32_t refuse) {
  if (refuse) smelt_raise(SMELT_TRAP_HOST, "refused");
  return (uint32_t)(uintptr_t)number;
}

static counter_instance* create(uintptr_t number) {
  counter_instance* counter = NULL;
  counter_imports imports = {.context = (void*)number, .import_host_ask = ask};
  CHECK(counter_create(&imports, NULL, &counter) == SMELT_OK);
  return counter;
}

static void call_and_trap(counter_instance* counter, uint32_t number) {
  uint32_t result = 0;
  CHECK(counter_call_add(counter, 0, 0, &result) == SMELT_OK && result == 7 + number);
  switch (number / THREADS % 4) {
    case 0: CHECK(counter_call_add(counter, PAGE, 0, &result) == SMELT_TRAP_MEMORY_BOUNDS); break;
    case 1: CHECK(counter_call_add(counter, 0, 1, &result) == SMELT_TRAP_HOST); break;
    case 2: CHECK(counter_call_divide(counter, 0, &result) == SMELT_TRAP_DIVIDE_BY_ZERO); break;
    default: CHECK(counter_call_recurse(counter) == SMELT_TRAP_STACK_EXHAUSTED);
  }
}

static void note(void* context, uint32_t address, uint32_t length) {
  (void)context, (void)address, (void)length;
}

static smelt_results_iF split(void* context, uint64_t value) {
  return (void)context, (smelt_results_iF){(uint32_t)value, 0};
}

static void* interrupt(void* plugin) {
  plugin_interrupt(plugin);
  return NULL;
}

// With a WASI context that holds a descriptor, and a second thread to stop it.
static void run_plugin(void) {
  smelt_wasi* wasi = smelt_wasi_create();
  CHECK(wasi && smelt_wasi_add_directory(wasi, ".", ".", SMELT_WASI_READ_ONLY) == 0);
  plugin_imports imports = {
      .import_host_note = note, .import_host_ask = ask, .import_host_split = split, .wasi = wasi};
  plugin_instance* plugin = NULL;
  CHECK(plugin_create(&imports, NULL, &plugin) == SMELT_OK);
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, interrupt, plugin) == 0);
  CHECK(plugin_call_spin(plugin) == SMELT_TRAP_INTERRUPTED);
  pthread_join(thread, NULL);
  plugin_destroy(plugin);
  smelt_wasi_destroy(wasi);
}

static counter_instance* live[LIVE];

static void* work(void* first) {
  smelt_limit_stack(4 << 10);
  for (uint32_t i = (uintptr_t)first; i < LIVE; i += THREADS) call_and_trap(live[i], i);
  for (uint32_t i = (uintptr_t)first; i < CYCLES; i += THREADS) {
    counter_instance* counter = create(i);
    call_and_trap(counter, i);
    counter_destroy(counter);
    if (i % 1001 == 0) run_plugin();
  }
  return NULL;
}

// Each is what follows a memory of one page, and cannot be read.
static unsigned reservations(void) {
  const uint64_t closed = (UINT64_C(8) << 30) + (2 << 20) - PAGE;
  FILE* maps = fopen("/proc/self/maps", "r");
  CHECK(maps);
  unsigned count = 0;
  char line[512];
  while (fgets(line, sizeof line, maps)) {
    char* rest = NULL;
    uint64_t begin = strtoull(line, &rest, 16);
    if (*rest != '-') continue;
    count += strtoull(rest + 1, &rest, 16) - begin == closed && rest[1] == '-';
  }
  (void)fclose(maps);
  return count;
}

static int lowest_free_descriptor(void) {
  int fd = dup(STDERR_FILENO);
  close(fd);
  return fd;
}

int main(void) {
  const unsigned reserved = reservations();
  const int descriptor = lowest_free_descriptor();
  for (uint32_t i = 0; i < LIVE; ++i) live[i] = create(i);
  CHECK(reservations() >= LIVE * 9 / 10);

  pthread_t threads[THREADS];
  for (uintptr_t i = 0; i < THREADS; ++i) {
    CHECK(pthread_create(&threads[i], NULL, work, (void*)i) == 0);
  }
  for (int i = 0; i < THREADS; ++i) pthread_join(threads[i], NULL);

  for (uint32_t i = 0; i < LIVE; ++i) {
    uint32_t sum = 0;
    CHECK(smelt_memory_read(counter_get_memory(live[i]), 0, &sum, sizeof sum) && sum == 7 + i);
    counter_destroy(live[i]);
    live[i] = NULL;
  }
  CHECK(reservations() <= reserved + MOST_SPARES);
  CHECK(lowest_free_descriptor() == descriptor);
  puts("done");
  return 0;
}
