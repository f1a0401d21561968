// The calls that need no descriptor: arguments, variables, clocks, randomness, threads and exit.
#include "wasi/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "wasi/calls.h"
#include "wasi/context.h"
#include "wasi/convert.h"
#include "wasi/guest.h"

static uint32_t store_sizes(const smelt_wasi* wasi, const wasi_strings* strings, uint32_t count,
                            uint32_t size) {
  uint8_t* count_out = NULL;
  WASI_TRY(smelt_wasi_span(wasi, count, 4, 4, &count_out));
  uint8_t* size_out = NULL;
  WASI_TRY(smelt_wasi_span(wasi, size, 4, 4, &size_out));
  wasi_store32(count_out, strings->count);
  wasi_store32(size_out, strings->size);
  return WASI_OK;
}

static uint32_t store_strings(const smelt_wasi* wasi, const wasi_strings* strings,
                              uint32_t pointers, uint32_t buffer) {
  if (strings->count == 0) return WASI_OK;
  uint8_t* pointers_out = NULL;
  WASI_TRY(smelt_wasi_span(wasi, pointers, (uint64_t)strings->count * 4, 4, &pointers_out));
  uint8_t* bytes_out = NULL;
  WASI_TRY(smelt_wasi_span(wasi, buffer, strings->size, 1, &bytes_out));
  memcpy(bytes_out, strings->bytes, strings->size);
  for (uint32_t offset = 0; offset < strings->size; pointers_out += 4) {
    wasi_store32(pointers_out, buffer + offset);
    offset += (uint32_t)strlen(strings->bytes + offset) + 1;
  }
  return WASI_OK;
}

uint32_t smelt_wasi_args_sizes_get(void* wasi, uint32_t count, uint32_t size) {
  return store_sizes(wasi, &((smelt_wasi*)wasi)->arguments, count, size);
}

uint32_t smelt_wasi_args_get(void* wasi, uint32_t pointers, uint32_t buffer) {
  return store_strings(wasi, &((smelt_wasi*)wasi)->arguments, pointers, buffer);
}

uint32_t smelt_wasi_environ_sizes_get(void* wasi, uint32_t count, uint32_t size) {
  return store_sizes(wasi, &((smelt_wasi*)wasi)->variables, count, size);
}

uint32_t smelt_wasi_environ_get(void* wasi, uint32_t pointers, uint32_t buffer) {
  return store_strings(wasi, &((smelt_wasi*)wasi)->variables, pointers, buffer);
}

static uint32_t store_clock(const smelt_wasi* wasi, uint32_t clock, uint32_t result,
                            int (*query)(clockid_t, struct timespec*)) {
  clockid_t host_clock = CLOCK_REALTIME;
  if (!smelt_wasi_host_clock(clock, &host_clock)) return WASI_EINVAL;
  uint8_t* time_out = NULL;
  WASI_TRY(smelt_wasi_span(wasi, result, 8, 8, &time_out));
  struct timespec time;
  if (query(host_clock, &time) < 0) return smelt_wasi_error(errno);
  wasi_store64(time_out, smelt_wasi_nanoseconds(time));
  return WASI_OK;
}

uint32_t smelt_wasi_clock_res_get(void* wasi, uint32_t clock, uint32_t result) {
  return store_clock(wasi, clock, result, clock_getres);
}

uint32_t smelt_wasi_clock_time_get(void* wasi, uint32_t clock, uint64_t precision,
                                   uint32_t result) {
  (void)precision;
  return store_clock(wasi, clock, result, clock_gettime);
}

uint32_t smelt_wasi_random_get(void* wasi, uint32_t buffer, uint32_t size) {
  uint8_t* bytes = NULL;
  WASI_TRY(smelt_wasi_span(wasi, buffer, size, 1, &bytes));
  return smelt_wasi_outcome(smelt_host_random(bytes, size));
}

uint32_t smelt_wasi_sched_yield(void* wasi) {
  (void)wasi;
  return smelt_wasi_outcome(sched_yield());
}

void smelt_wasi_proc_exit(void* wasi, uint32_t status) {
  ((smelt_wasi*)wasi)->exit_code = status;
  smelt_raise(SMELT_EXITED, NULL);
}

// A guest may not signal its host.
uint32_t smelt_wasi_proc_raise(void* wasi, uint32_t signal) {
  (void)wasi, (void)signal;
  return WASI_ENOTSUP;
}

uint32_t smelt_wasi_thread_spawn(void* wasi, uint32_t argument) {
  const smelt_wasi* context = wasi;
  return (uint32_t)(context->spawner ? context->spawner(context->spawner_user, argument) : -1);
}
