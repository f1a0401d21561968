#include "corpus.h"

#include <stdio.h>
#include <string.h>

#include "driver.h"

enum { kRankBits = 12, kWords = 1 << kRankBits, kWordSize = 24 };
enum { kStretch = 16 * 1024, kLongestItem = 1024 };

#define PICK(list, seed) (list)[below(seed, sizeof(list) / sizeof *(list))]

typedef struct {
  uint64_t seed;
  uint32_t clock;  // Rises from one log line or record to the next.
  char* end;
} Writer;

static uint32_t below(uint64_t* seed, uint32_t limit) {
  return (uint32_t)(bench_random(seed) >> 32) % limit;
}

// The commonest words are English, and the rest are made of syllables.
static void make_word(uint32_t rank, char word[kWordSize]) {
  static const char* const kCommon[] = {
      "the",  "of",    "and",   "to",    "a",     "in",    "that",  "is",   "was",   "for", "with",
      "as",   "it",    "on",    "by",    "not",   "this",  "are",   "from", "or",    "at",  "which",
      "have", "their", "would", "there", "about", "other", "first", "time", "people"};
  static const char* const kOnsets[] = {"b", "c", "d", "f",  "g",  "h",  "l",  "m",  "n", "p",
                                        "r", "s", "t", "st", "tr", "ch", "pr", "th", "v", "w"};
  static const char* const kVowels[] = {"a", "e", "e", "i", "o", "u", "ea", "ou", "er", "an"};
  static const char* const kEndings[] = {"", "", "s", "ed", "ing", "ly", "tion", "ment", "t", "n"};
  if (rank < sizeof kCommon / sizeof *kCommon) {
    strcpy(word, kCommon[rank]);
    return;
  }
  uint64_t seed = rank;
  for (uint32_t syllables = 1 + below(&seed, 3); syllables > 0; syllables--) {
    strcat(word, PICK(kOnsets, &seed));
    strcat(word, PICK(kVowels, &seed));
  }
  strcat(word, PICK(kEndings, &seed));
}

const char* corpus_word(uint64_t* seed) {
  static char words[kWords][kWordSize];
  const uint32_t octave = 1U << below(seed, kRankBits);
  const uint32_t rank = octave - 1 + below(seed, octave);
  if (!words[rank][0]) make_word(rank, words[rank]);
  return words[rank];
}

static void write_text(Writer* w, const char* text) { w->end = stpcpy(w->end, text); }

static void write_sentence(Writer* w) {
  char* first = w->end;
  for (uint32_t words = 4 + below(&w->seed, 20); words > 0; words--) {
    write_text(w, corpus_word(&w->seed));
    if (words > 1) write_text(w, below(&w->seed, 10) ? " " : ", ");
  }
  *first += 'A' - 'a';
  write_text(w, below(&w->seed, 5) ? ". " : ".\n\n");
}

static void write_log_line(Writer* w) {
  static const char* const kMethods[] = {"GET", "GET", "GET", "POST", "PUT"};
  static const int kStatuses[] = {200, 200, 200, 200, 200, 304, 404, 500};
  // The order of a call's arguments is unspecified, so each draw is a statement.
  const char* method = PICK(kMethods, &w->seed);
  const char* page = corpus_word(&w->seed);
  const int status = PICK(kStatuses, &w->seed);
  const uint32_t client = below(&w->seed, 700);
  const uint32_t bytes = below(&w->seed, 40000);
  w->clock += below(&w->seed, 50);
  w->end += snprintf(w->end, kLongestItem,
                     "{\"time\":%u,\"client\":\"10.0.%u.%u\",\"method\":\"%s\","
                     "\"path\":\"/articles/%s\",\"status\":%d,\"bytes\":%u}\n",
                     w->clock, client / 256, client % 256, method, page, status, bytes);
}

static void write_record(Writer* w) {
  const uint32_t sensor = below(&w->seed, 12);
  const uint32_t reading = 1000 * sensor + below(&w->seed, 64);
  w->clock += 10;
  const uint32_t fields[] = {w->clock, sensor, reading, reading % 64 == 0};
  memcpy(w->end, fields, sizeof fields);
  w->end += sizeof fields;
}

const uint8_t* corpus_archive(size_t size) {
  static void (*const kKinds[])(Writer*) = {write_sentence, write_log_line, write_sentence,
                                            write_log_line, write_record};
  char* start = bench_allocate(size + kLongestItem);
  Writer writer = {.seed = 1, .clock = 1700000000, .end = start};
  for (size_t used = 0; used < size; used = (size_t)(writer.end - start)) {
    kKinds[used / kStretch % (sizeof kKinds / sizeof *kKinds)](&writer);
  }
  return (const uint8_t*)start;
}

uint64_t corpus_digest(uint64_t digest, const void* bytes, size_t size) {
  const uint8_t* at = bytes;
  digest = bench_mix(digest, size);
  for (uint64_t word; size >= sizeof word; at += sizeof word, size -= sizeof word) {
    memcpy(&word, at, sizeof word);
    digest = bench_mix(digest, word);
  }
  for (; size > 0; size--) digest = bench_mix(digest, *at++);
  return digest;
}
