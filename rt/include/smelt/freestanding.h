// What a host with no operating system gives the runtime, before it creates an instance. There is
// one thread, and nothing here may be called from an interrupt's handler.
#ifndef SMELT_FREESTANDING_H
#define SMELT_FREESTANDING_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Adds bytes from which instances, their memories and their tables are allocated. They stay the
// runtime's. A memory that cannot grow in its place needs room for both its old and its new size.
void smelt_give_memory(void* bytes, size_t size);

// Says where the stack is that guests are called on.
void smelt_give_stack(void* lowest, size_t size);

// As calloc and free, in those bytes. The second also frees what other headers leave to free().
void* smelt_allocate_zeros(size_t count, size_t size);
void smelt_free(void* bytes);

#ifdef __cplusplus
}
#endif

#endif
