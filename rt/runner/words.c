// Quoting as in POSIX's shell command language, section 2.2.
#include "words.h"

#include <stdlib.h>
#include <string.h>

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

// Whether a backslash escapes the character that `words` is at.
static bool is_escaped(const runner_words* words, char quote) {
  if (words->next == words->end || quote == '\'') return false;
  char c = *words->next;
  return !quote || words->escapes_anything || c == '"' || c == '\\' || c == '$' || c == '`';
}

ptrdiff_t smelt_runner_next_word(runner_words* words, char* word) {
  while (words->next != words->end && is_blank(*words->next)) words->next++;
  if (words->next == words->end) return RUNNER_NO_WORD;
  ptrdiff_t length = 0;
  char quote = '\0';
  while (words->next != words->end && (quote || !is_blank(*words->next))) {
    char c = *words->next++;
    if (c == '\\' && is_escaped(words, quote)) {
      word[length++] = *words->next++;
    } else if (quote && c == quote) {
      quote = '\0';
    } else if (!quote && (c == '\'' || c == '"')) {
      quote = c;
    } else {
      word[length++] = c;
    }
  }
  return quote ? RUNNER_OPEN_QUOTE : length;
}

char** smelt_runner_split_words(const char* text) {
  size_t size = strlen(text);
  size_t most = size / 2 + 2;
  char** list = (char**)malloc(most * sizeof(char*) + size + 1);
  if (!list) return NULL;
  runner_words words = {text, text + size, false};
  char* word = (char*)(list + most);
  size_t count = 0;
  ptrdiff_t length = 0;
  while ((length = smelt_runner_next_word(&words, word)) >= 0) {
    list[count++] = word;
    word[length] = '\0';
    word += length + 1;
  }
  list[count] = NULL;
  if (length == RUNNER_NO_WORD) return list;
  free((void*)list);
  return NULL;
}
