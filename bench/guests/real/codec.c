#include "codec.h"

#include <string.h>

#include "corpus.h"
#include "driver.h"

static size_t size;
static const uint8_t* archive;
static uint8_t *packed, *unpacked;

void codec_prepare(size_t archive_size) {
  size = archive_size;
  archive = corpus_archive(size);
  packed = bench_allocate(size);
  unpacked = bench_allocate(size);
}

uint64_t codec_iterate(CodecStep* compress, CodecStep* decompress, int decompressions) {
  const size_t packed_size = compress(archive, size, packed, size);
  for (int i = 0; i < decompressions; i++) {
    bench_require(decompress(packed, packed_size, unpacked, size) == size, "decompressing it all");
  }
  bench_require(memcmp(unpacked, archive, size) == 0, "getting the archive back");
  return corpus_digest(0, packed, packed_size);
}
