// Splits text into words, with a shell's quotes and backslashes and none of its expansions. The
// smelt command and built executables share this code.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct runner_words {
  const char* next;
  const char* end;
  // Between double quotes, a shell keeps the backslash unless one of " \ $ ` follows, and so does
  // SMELT_OPTIONS. In the smelt command's options and files it escapes any character.
  bool escapes_anything;
} runner_words;

enum { RUNNER_NO_WORD = -1, RUNNER_OPEN_QUOTE = -2 };

// Copies the next word, without its quoting, and returns its length or one of those two. `word`
// needs room for the rest of the text, and is not terminated.
ptrdiff_t smelt_runner_next_word(runner_words* words, char* word);

// All the words as a shell would read them, and then a null. Returns one block from malloc, or null
// if a quotation is left open.
char** smelt_runner_split_words(const char* text);

#ifdef __cplusplus
}
#endif
