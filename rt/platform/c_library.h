// The part of the C library that the runtime uses. With no system it is the runtime's own, but for
// the four functions on bytes that every C compiler needs.
#ifndef SMELT_RT_C_LIBRARY_H
#define SMELT_RT_C_LIBRARY_H

#include <smelt/platform.h>
#include <stdarg.h>
#include <stddef.h>

#ifndef SMELT_FREESTANDING

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Memory that suits a smelt_value, for free().
#ifdef SMELT_WINDOWS
#define smelt_allocate_values malloc
#else
#define smelt_allocate_values(size) aligned_alloc(16, ((size) + 15) & ~(size_t)15)
#endif

#define smelt_die(what, cause) ((void)fprintf(stderr, "smelt: %s: %s\n", what, cause), abort())

#else

#include <smelt/freestanding.h>

#define PRIu64 "llu"
#define PRIx64 "llx"

void* smelt_reallocate(void* bytes, size_t size);
#define realloc smelt_reallocate
#define malloc(size) smelt_reallocate(NULL, size)
#define smelt_allocate_values malloc
#define calloc smelt_allocate_zeros
#define free smelt_free

#define memcpy __builtin_memcpy
#define memmove __builtin_memmove
#define memset __builtin_memset
#define memcmp __builtin_memcmp
#define abort __builtin_trap
#define smelt_die(what, cause) ((void)(what), (void)(cause), abort())

size_t smelt_strlen(const char* text);
int smelt_strncmp(const char* a, const char* b, size_t most);
void* smelt_memchr(const void* bytes, int wanted, size_t size);
char* smelt_strchr(const char* text, int wanted);
char* smelt_strrchr(const char* text, int wanted);
char* smelt_strpbrk(const char* text, const char* wanted);
size_t smelt_strspn(const char* text, const char* allowed);
char* smelt_strstr(const char* text, const char* wanted);
void smelt_qsort(void* items, size_t count, size_t size, int (*compare)(const void*, const void*));
#define strlen smelt_strlen
#define strncmp smelt_strncmp
#define strcmp(a, b) smelt_strncmp(a, b, (size_t)-1)
#define memchr smelt_memchr
#define strchr smelt_strchr
#define strrchr smelt_strrchr
#define strpbrk smelt_strpbrk
#define strspn smelt_strspn
#define strstr smelt_strstr
#define qsort smelt_qsort

// These know %s, %llu and %#llx.
int smelt_vsnprintf(char* text, size_t size, const char* format, va_list arguments);
int smelt_snprintf(char* text, size_t size, const char* format, ...);
#define vsnprintf smelt_vsnprintf
#define snprintf smelt_snprintf

// There is one thread, and the processor may have no atomic instructions.
#define __atomic_load_n(object, order) (*(volatile __typeof__(*(object))*)(object))
#define __atomic_store_n(object, value, order) ((void)(__atomic_load_n(object, order) = (value)))
#define __atomic_add_fetch(object, value, order) (*(object) += (value))
#define __atomic_sub_fetch(object, value, order) (*(object) -= (value))
#define __atomic_exchange_n(object, value, order) \
  __extension__({                                 \
    __typeof__(*(object)) before = *(object);     \
    *(object) = (value);                          \
    before;                                       \
  })
#define __atomic_compare_exchange_n(object, expected, value, ...) \
  (*(object) == *(expected) ? (*(object) = (value), 1) : (*(expected) = *(object), 0))

#endif

#endif
