// Brotli at a quality that web servers use for pages that they compress as they send.

#include <brotli/decode.h>
#include <brotli/encode.h>

#include "codec.h"
#include "driver.h"

enum { kQuality = 5 };

static size_t pack(const uint8_t* input, size_t size, uint8_t* output, size_t capacity) {
  bench_require(BrotliEncoderCompress(kQuality, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, size,
                                      input, &capacity, output),
                "compressing");
  return capacity;
}

static size_t unpack(const uint8_t* input, size_t size, uint8_t* output, size_t capacity) {
  const BrotliDecoderResult result = BrotliDecoderDecompress(size, input, &capacity, output);
  bench_require(result == BROTLI_DECODER_RESULT_SUCCESS, "decompressing");
  return capacity;
}

static void prepare(void) { codec_prepare(384 << 10); }
static uint64_t iterate(void) { return codec_iterate(pack, unpack, 6); }

const BenchProgram bench_programs[] = {{"brotli", prepare, iterate, NULL}, {0}};
