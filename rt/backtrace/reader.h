// A cursor over bytes of the executable's own file, in the machine's byte order. It never leaves
// its bounds: past the end it is `failed` and yields zeros.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "c_library.h"

typedef struct reader {
  const uint8_t* at;
  uint64_t left;
  bool failed;
} reader;

// Moves on by `size` bytes and returns where they were, or null.
static inline const uint8_t* reader_take(reader* in, uint64_t size) {
  if (size > in->left || !in->at) {
    *in = (reader){.failed = true};
    return NULL;
  }
  const uint8_t* start = in->at;
  in->at += size;
  in->left -= size;
  return start;
}

// A cursor `offset` bytes further on.
static inline reader reader_from(reader in, uint64_t offset) {
  reader_take(&in, offset);
  return in;
}

// Splits off the next `size` bytes.
static inline reader reader_part(reader* in, uint64_t size) {
  const uint8_t* start = reader_take(in, size);
  return (reader){start, start ? size : 0, !start};
}

static inline bool reader_copy(reader* in, void* out, size_t size) {
  const uint8_t* bytes = reader_take(in, size);
  if (bytes) memcpy(out, bytes, size);
  return bytes != NULL;
}

// An unsigned number of at most eight bytes.
static inline uint64_t reader_number(reader* in, unsigned size) {
  const uint8_t* bytes = reader_take(in, size);
  uint64_t value = 0;
  for (unsigned i = 0; bytes && i < size; i++) {
    value = value << 8 | bytes[__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? i : size - 1 - i];
  }
  return value;
}

static inline uint64_t reader_leb(reader* in) {
  uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    const uint8_t* byte = reader_take(in, 1);
    if (!byte) return 0;
    if (shift < 64) value |= (uint64_t)(*byte & 0x7f) << shift;
    if (*byte < 0x80) return value;
  }
}

static inline int64_t reader_signed_leb(reader* in) {
  uint64_t before = in->left;
  uint64_t value = reader_leb(in);
  uint64_t bits = 7 * (before - in->left);
  return (int64_t)(bits > 0 && bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits
                                                                : value);
}

// A NUL-terminated string, or null.
static inline const char* reader_string(reader* in) {
  const uint8_t* end = in->at ? memchr(in->at, 0, (size_t)in->left) : NULL;
  return (const char*)reader_take(in, end ? (uint64_t)(end - in->at) + 1 : UINT64_MAX);
}
