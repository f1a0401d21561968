// For generated code that leaves bounds checks to guard pages.
#ifndef SMELT_GUARD_H
#define SMELT_GUARD_H

#include <smelt/code.h>

#if __SIZEOF_POINTER__ < 8
#error "guard pages need a 64-bit target; translate the module with --bounds=explicit"
#endif

// A store that may fault must write all its bytes or none. x86-64 sees to that. On Arm and RISC-V
// one that straddles the end of memory may write its first part, so its last byte is read first.
// The value is variadic because a vector's literal holds a comma.
#ifdef __x86_64__
#define STORE(type, pointer, ...) (AT(type, pointer) = (__VA_ARGS__))
#else
#define STORE(type, pointer, ...)                   \
  do {                                              \
    u8* store_pointer = (pointer);                  \
    type store_value = (__VA_ARGS__);               \
    (void)AT(u8, store_pointer + sizeof(type) - 1); \
    AT(type, store_pointer) = store_value;          \
  } while (0)
#endif

#endif
