// poll_oneoff: waits until a clock runs out or a descriptor is ready.
#include "wasi/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "wasi/calls.h"
#include "wasi/convert.h"
#include "wasi/descriptor.h"
#include "wasi/guest.h"

// Bounds the host memory that one call can claim.
enum { MAX_SUBSCRIPTIONS = 65536 };

typedef struct subscription {
  uint64_t user_data;
  uint8_t type;
  uint32_t error;
  uint64_t deadline;  // on the monotonic clock
  wasi_descriptor* descriptor;
  struct pollfd* wait;  // null for clocks, errors, stored files and callback streams
} subscription;

typedef struct poll_set {
  wasi_preview preview;
  subscription* subscriptions;
  uint32_t count;
  struct pollfd* waits;
  nfds_t wait_count;
  struct pollfd** by_fd;  // a hash table of the waits, with twice `count` slots
  uint64_t start;
  uint64_t deadline;  // the earliest; zero if something is ready without waiting
} poll_set;

static uint64_t now(clockid_t clock) {
  struct timespec time = {0};
  clock_gettime(clock, &time);
  return smelt_wasi_nanoseconds(time);
}

static uint32_t subscribe_clock(const poll_set* set, const uint8_t* record, subscription* s) {
  const uint8_t* fields = record + (set->preview == WASI_PREVIEW_0 ? 24 : 16);
  uint32_t clock = wasi_load32(fields);
  uint64_t timeout = wasi_load64(fields + 8);
  uint32_t flags = wasi_load32(fields + 24) & 0xffff;
  if (clock > WASI_CLOCK_MONOTONIC || flags > WASI_CLOCK_ABSOLUTE) return WASI_EINVAL;
  uint64_t start = set->start;
  if (flags) {
    uint64_t present = start;
    if (clock == WASI_CLOCK_REALTIME) {
      present = now(CLOCK_REALTIME);
      start = now(CLOCK_MONOTONIC);  // read second, so that the wait is never too short
    }
    timeout = timeout > present ? timeout - present : 0;
  }
  s->deadline = timeout > UINT64_MAX - start ? UINT64_MAX : start + timeout;
  return WASI_OK;
}

// Subscriptions to one descriptor share a wait, since poll takes no more of them than the process
// may have descriptors.
static struct pollfd* wait_on(poll_set* set, int host_fd) {
  size_t slots = (size_t)set->count * 2;
  size_t slot = (size_t)host_fd % slots;
  while (set->by_fd[slot] && set->by_fd[slot]->fd != host_fd) slot = (slot + 1) % slots;
  if (!set->by_fd[slot]) {
    set->by_fd[slot] = &set->waits[set->wait_count++];
    set->by_fd[slot]->fd = host_fd;
  }
  return set->by_fd[slot];
}

// What has happened to the subscription's descriptor, and concerns it.
static int events_of(const subscription* s) {
  return s->wait ? s->wait->revents & ~(s->type == WASI_EVENT_READ ? POLLOUT : POLLIN) : 0;
}

// As in POSIX, such a file is always ready for both reading and writing, however it was opened.
static bool is_stored(wasi_descriptor* descriptor) {
  uint8_t type = smelt_wasi_descriptor_type(descriptor);
  return type == WASI_TYPE_REGULAR_FILE || type == WASI_TYPE_DIRECTORY ||
         type == WASI_TYPE_BLOCK_DEVICE;
}

static uint32_t subscribe_descriptor(smelt_wasi* wasi, poll_set* set, uint32_t fd,
                                     subscription* s) {
  WASI_TRY(smelt_wasi_acquire(wasi, fd, 0, &s->descriptor));
  wasi_descriptor* descriptor = s->descriptor;
  if (descriptor->kind == WASI_FILE && is_stored(descriptor)) {
    if (descriptor->type == WASI_TYPE_DIRECTORY) return WASI_OK;  // it has no right to drop
    return smelt_wasi_check_rights(descriptor, WASI_RIGHT_POLL_FD_READWRITE);
  }
  bool reads = s->type == WASI_EVENT_READ;
  uint32_t rights = reads ? WASI_RIGHT_FD_READ : WASI_RIGHT_FD_WRITE;
  WASI_TRY(smelt_wasi_check_rights(descriptor, rights | WASI_RIGHT_POLL_FD_READWRITE));
  if (descriptor->callback) return WASI_OK;
  s->wait = wait_on(set, descriptor->host_fd);
  s->wait->events |= reads ? POLLIN : POLLOUT;
  s->deadline = UINT64_MAX;
  return WASI_OK;
}

static uint32_t subscribe(smelt_wasi* wasi, poll_set* set, const uint8_t* record, subscription* s) {
  s->user_data = wasi_load64(record);
  s->type = (uint8_t)wasi_load32(record + 8);
  if (s->type > WASI_EVENT_WRITE) return WASI_EINVAL;
  if (s->type == WASI_EVENT_CLOCK) {
    WASI_TRY(subscribe_clock(set, record, s));
  } else {
    s->error = subscribe_descriptor(wasi, set, wasi_load32(record + 16), s);
  }
  if (s->deadline < set->deadline) set->deadline = s->deadline;
  return WASI_OK;
}

static uint32_t wait_for_any(const poll_set* set) {
  for (;;) {
    smelt_interruption state = smelt_check_interruption();
    if (state == SMELT_INTERRUPTED) return WASI_INTERRUPTED;
    uint64_t longest = state == SMELT_INTERRUPTIBLE
                           ? SMELT_INTERRUPT_MILLISECONDS * (uint64_t)(WASI_SECOND / 1000)
                           : (uint64_t)86400 * WASI_SECOND;
    uint64_t present = now(CLOCK_MONOTONIC);
    uint64_t left = set->deadline > present ? set->deadline - present : 0;
    if (left == 0 && set->wait_count == 0) return WASI_OK;
    if (left > longest) left = longest;
    int ready = smelt_host_poll(set->waits, set->wait_count, left);
    if (ready < 0 && errno != EINTR) return smelt_wasi_error(errno);
    if (ready > 0 || (ready == 0 && left == 0)) return WASI_OK;
  }
}

uint32_t smelt_wasi_await(const wasi_descriptor* descriptor, bool writes) {
  if (smelt_check_interruption() == SMELT_NOT_INTERRUPTIBLE) return WASI_OK;
  if (descriptor->callback || (descriptor->flags & WASI_FD_NONBLOCK)) return WASI_OK;
  struct pollfd wait = {descriptor->host_fd, writes ? POLLOUT : POLLIN, 0};
  return wait_for_any(&(poll_set){.waits = &wait, .wait_count = 1, .deadline = UINT64_MAX});
}

// How much can be read at once, where the host can tell.
static uint64_t bytes_available(const subscription* s) {
  if (s->type != WASI_EVENT_READ || s->descriptor->callback) return 1;
  if (!(s->descriptor->rights & WASI_RIGHT_FD_READ)) return 0;
  int fd = s->descriptor->host_fd;
  struct stat status;
  if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {  // FIONREAD has only 32 bits
    off_t position = lseek(fd, 0, SEEK_CUR);
    return position >= 0 && position < status.st_size ? (uint64_t)(status.st_size - position) : 0;
  }
  int available = 0;
  return ioctl(fd, FIONREAD, &available) == 0 && available >= 0 ? (uint64_t)available : 1;
}

static void store_event(uint8_t* record, const subscription* s) {
  int events = events_of(s);
  uint32_t error = events & POLLNVAL ? WASI_EBADF : s->error;
  memset(record, 0, WASI_EVENT_SIZE);
  wasi_store64(record, s->user_data);
  wasi_store16(record + 8, error);
  record[10] = s->type;
  if (s->type == WASI_EVENT_CLOCK || error) return;
  wasi_store64(record + 16, bytes_available(s));
  wasi_store16(record + 24, events & (POLLHUP | POLLERR) ? WASI_EVENT_HANGUP : 0);
}

static uint32_t run(smelt_wasi* wasi, poll_set* set, const uint8_t* in, uint8_t* out,
                    uint8_t* count_out) {
  for (size_t i = 0; i < set->count; i++, in += wasi_subscription_size(set->preview)) {
    WASI_TRY(subscribe(wasi, set, in, &set->subscriptions[i]));
  }
  WASI_TRY(wait_for_any(set));
  uint64_t present = now(CLOCK_MONOTONIC);
  size_t ready = 0;
  for (size_t i = 0; i < set->count; i++) {
    const subscription* s = &set->subscriptions[i];
    if (s->deadline <= present || events_of(s)) {
      store_event(out + ready++ * WASI_EVENT_SIZE, s);
    }
  }
  wasi_store32(count_out, (uint32_t)ready);
  return WASI_OK;
}

static uint32_t poll_once(smelt_wasi* wasi, uint32_t subscriptions, uint32_t events, uint32_t count,
                          uint32_t result, wasi_preview preview) {
  if (count == 0 || count > MAX_SUBSCRIPTIONS) return WASI_EINVAL;
  uint8_t* in = NULL;
  WASI_TRY(smelt_wasi_span(wasi, subscriptions, (uint64_t)count * wasi_subscription_size(preview),
                           8, &in));
  uint8_t* out = NULL;
  WASI_TRY(smelt_wasi_span(wasi, events, (uint64_t)count * WASI_EVENT_SIZE, 8, &out));
  uint8_t* count_out = NULL;
  WASI_TRY(smelt_wasi_span(wasi, result, 4, 4, &count_out));
  subscription* list =
      calloc(count, sizeof(subscription) + sizeof(struct pollfd) + 2 * sizeof(void*));
  if (!list) return WASI_ENOMEM;
  struct pollfd* waits = (struct pollfd*)(list + count);
  poll_set set = {.preview = preview,
                  .subscriptions = list,
                  .count = count,
                  .waits = waits,
                  .by_fd = (struct pollfd**)(waits + count),
                  .start = now(CLOCK_MONOTONIC),
                  .deadline = UINT64_MAX};
  uint32_t error = run(wasi, &set, in, out, count_out);
  for (uint32_t i = 0; i < count; i++) smelt_wasi_release(list[i].descriptor);
  free(list);
  return error;
}

uint32_t smelt_wasi_poll_oneoff(void* wasi, uint32_t subscriptions, uint32_t events, uint32_t count,
                                uint32_t result) {
  return poll_once(wasi, subscriptions, events, count, result, WASI_PREVIEW_1);
}

uint32_t smelt_wasi_unstable_poll_oneoff(void* wasi, uint32_t subscriptions, uint32_t events,
                                         uint32_t count, uint32_t result) {
  return poll_once(wasi, subscriptions, events, count, result, WASI_PREVIEW_0);
}
