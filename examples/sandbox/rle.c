// A library that trusts its input too much. It knows nothing of WebAssembly or of smelt.
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST = 256 };

// Expands "3a2b" to "aaabb". The caller frees the result.
char* rle_decode(const char* code) {
  char* text = malloc(LONGEST);
  if (!text) return NULL;
  char* end = text;
  while (*code) {
    char* letter;
    unsigned long count = strtoul(code, &letter, 10);
    if (!*letter) {
      fputs("rle: a count has no letter\n", stderr);
      abort();
    }
    while (count--) *end++ = *letter;  // the bug: nothing holds this to LONGEST
    code = letter + 1;
  }
  *end = '\0';
  return text;
}
