// zlib at its default level.

#include <zlib.h>

#include "codec.h"
#include "driver.h"

static size_t pack(const uint8_t* input, size_t size, uint8_t* output, size_t capacity) {
  uLongf used = capacity;
  bench_require(compress(output, &used, input, size) == Z_OK, "compressing");
  return used;
}

static size_t unpack(const uint8_t* input, size_t size, uint8_t* output, size_t capacity) {
  uLongf used = capacity;
  bench_require(uncompress(output, &used, input, size) == Z_OK, "decompressing");
  return used;
}

static void prepare(void) { codec_prepare(320 << 10); }
static uint64_t iterate(void) { return codec_iterate(pack, unpack, 6); }

const BenchProgram bench_programs[] = {{"zlib", prepare, iterate, NULL}, {0}};
