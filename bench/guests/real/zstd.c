// Zstandard at its default level.

#include <zstd.h>

#include "codec.h"
#include "driver.h"

static ZSTD_CCtx* compressor;
static ZSTD_DCtx* decompressor;

static size_t checked(size_t result) {
  bench_require(!ZSTD_isError(result), ZSTD_getErrorName(result));
  return result;
}

static size_t pack(const uint8_t* input, size_t size, uint8_t* output, size_t capacity) {
  return checked(ZSTD_compressCCtx(compressor, output, capacity, input, size, ZSTD_CLEVEL_DEFAULT));
}

static size_t unpack(const uint8_t* input, size_t size, uint8_t* output, size_t capacity) {
  return checked(ZSTD_decompressDCtx(decompressor, output, capacity, input, size));
}

static void prepare(void) {
  compressor = ZSTD_createCCtx();
  decompressor = ZSTD_createDCtx();
  bench_require(compressor && decompressor, "making the contexts");
  codec_prepare(1280 << 10);
}

static uint64_t iterate(void) { return codec_iterate(pack, unpack, 4); }

const BenchProgram bench_programs[] = {{"zstd", prepare, iterate, NULL}, {0}};
