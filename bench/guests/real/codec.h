// What the compressors share: an iteration compresses an archive once and decompresses it several
// times, so that the quicker direction counts too.

#ifndef SMELT_BENCH_GUESTS_REAL_CODEC_H_
#define SMELT_BENCH_GUESTS_REAL_CODEC_H_

#include <stddef.h>
#include <stdint.h>

// Returns the size of the output.
typedef size_t CodecStep(const uint8_t* input, size_t size, uint8_t* output, size_t capacity);

void codec_prepare(size_t archive_size);
uint64_t codec_iterate(CodecStep* compress, CodecStep* decompress, int decompressions);

#endif  // SMELT_BENCH_GUESTS_REAL_CODEC_H_
