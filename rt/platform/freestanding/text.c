// The few functions of the C library on text, and its sort, for a machine without one.
#include "c_library.h"

#ifdef SMELT_FREESTANDING

#include <stdbool.h>

size_t smelt_strlen(const char* text) {
  const volatile char* end = text;  // or the compiler may make the loop a call of strlen
  while (*end) ++end;
  return (size_t)(end - text);
}

int smelt_strncmp(const char* a, const char* b, size_t most) {
  for (; most > 0; ++a, ++b, --most) {
    if (*a != *b || !*a) return (unsigned char)*a - (unsigned char)*b;
  }
  return 0;
}

void* smelt_memchr(const void* bytes, int wanted, size_t size) {
  for (const unsigned char* at = bytes; size > 0; ++at, --size) {
    if (*at == (unsigned char)wanted) return (void*)at;
  }
  return NULL;
}

char* smelt_strchr(const char* text, int wanted) { return memchr(text, wanted, strlen(text) + 1); }

char* smelt_strrchr(const char* text, int wanted) {
  const char* last = NULL;
  for (; *text; ++text) {
    if (*text == wanted) last = text;
  }
  return (char*)last;
}

char* smelt_strpbrk(const char* text, const char* wanted) {
  while (*text && !strchr(wanted, *text)) ++text;
  return *text ? (char*)text : NULL;
}

size_t smelt_strspn(const char* text, const char* allowed) {
  size_t length = 0;
  while (text[length] && strchr(allowed, text[length])) ++length;
  return length;
}

char* smelt_strstr(const char* text, const char* wanted) {
  for (size_t length = strlen(wanted); strncmp(text, wanted, length) != 0; ++text) {
    if (!*text) return NULL;
  }
  return (char*)text;
}

// Shell's sort, which needs no stack.
void smelt_qsort(void* items, size_t count, size_t size, int (*compare)(const void*, const void*)) {
  char* first = items;
  for (size_t gap = count; gap > 1;) {
    gap = gap < 5 ? 1 : gap / 2 - gap / 16;
    for (size_t i = gap; i < count; ++i) {
      for (size_t k = i; k >= gap; k -= gap) {
        char* high = first + k * size;
        char* low = high - gap * size;
        if (compare(low, high) <= 0) break;
        for (size_t byte = 0; byte < size; ++byte) {
          char kept = low[byte];
          low[byte] = high[byte];
          high[byte] = kept;
        }
      }
    }
  }
}

// ---- Formatting ----

// Writes it backwards from `end`. It divides 16 bits at a time, which needs no 64-bit division.
static const char* spell_number(unsigned long long number, unsigned base, char* end) {
  *--end = '\0';
  do {
    unsigned long rest = 0;
    for (int i = 0; i < 4; ++i) {
      rest = rest << 16 | (unsigned long)(number >> 48);
      number = number << 16 | rest / base;
      rest %= base;
    }
    *--end = "0123456789abcdef"[rest];
  } while (number > 0);
  if (base == 16) {
    *--end = 'x';
    *--end = '0';
  }
  return end;
}

int smelt_vsnprintf(char* text, size_t size, const char* format, va_list arguments) {
  size_t length = 0;
  for (; *format; ++format) {
    char buffer[24];
    const char* piece = buffer;
    buffer[0] = *format;
    buffer[1] = '\0';
    if (*format == '%') {
      while (*++format == '#' || *format == 'l') continue;
      piece = *format == 's' ? va_arg(arguments, const char*)
                             : spell_number(va_arg(arguments, unsigned long long),
                                            *format == 'x' ? 16 : 10, buffer + sizeof buffer);
    }
    for (; *piece; ++piece, ++length) {
      if (length + 1 < size) text[length] = *piece;
    }
  }
  if (size > 0) text[length < size ? length : size - 1] = '\0';
  return (int)length;
}

int smelt_snprintf(char* text, size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = smelt_vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return length;
}

#endif
