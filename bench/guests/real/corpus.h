// Seeded input for the real programs, and a digest of their output.

#ifndef SMELT_BENCH_GUESTS_REAL_CORPUS_H_
#define SMELT_BENCH_GUESTS_REAL_CORPUS_H_

#include <stddef.h>
#include <stdint.h>

// Draws one of a few thousand words. As in prose, the Nth most common has a frequency near 1/N.
const char* corpus_word(uint64_t* seed);

// Returns `size` bytes like an archive's: stretches of prose, of JSON logs and of binary records.
const uint8_t* corpus_archive(size_t size);

// Folds `size` bytes into a digest.
uint64_t corpus_digest(uint64_t digest, const void* bytes, size_t size);

#endif  // SMELT_BENCH_GUESTS_REAL_CORPUS_H_
