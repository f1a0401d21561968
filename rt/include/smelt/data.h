// Data across the wall: checked views of a guest's memory, and buffers in its own heap.
//
// A span holds a guest's address and never a host's, so it stays right when the memory grows or
// moves. Each use is checked. It gives SMELT_TRAP_MEMORY_BOUNDS outside the span or the memory, and
// SMELT_TRAP_NULL_REFERENCE for a null pointer or once the instance is destroyed. The memory is the
// instance's first.
#ifndef SMELT_DATA_H
#define SMELT_DATA_H

#include <smelt/rt.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct smelt_span {
  smelt_guest guest;
  uint64_t address;
  uint64_t size;  // in bytes
} smelt_span;

// `count` elements of `element_size` bytes. A size that overflows is out of any memory's bounds.
smelt_span smelt_span_of(smelt_guest guest, uint64_t address, uint64_t count, size_t element_size);

// The bytes before the NUL.
smelt_status smelt_span_of_string(smelt_guest guest, uint64_t address, smelt_span* span);

// Whether all of it can be read and written.
smelt_status smelt_span_check(smelt_span span);

// These copy `count` elements from element `first` on, or fail and copy none. Elements of 2, 4 or 8
// bytes are taken for numbers, and a big-endian host gets them in its own order. It must copy a
// struct member by member.
smelt_status smelt_span_read(smelt_span span, uint64_t first, uint64_t count, size_t element_size,
                             void* elements);
smelt_status smelt_span_write(smelt_span span, uint64_t first, uint64_t count, size_t element_size,
                              const void* elements);

// A copy with a NUL after it, for the host's free().
smelt_status smelt_string_read(smelt_guest guest, uint64_t address, char** text);

// The size of a pointer in the guest: 4, or 8 with a 64-bit memory.
size_t smelt_pointer_size(smelt_guest guest);

// ---- Buffers ----

// Memory from the guest's export `malloc`, which goes back to its export `free`.
typedef struct smelt_buffer {
  smelt_span span;
  uint64_t resets;
} smelt_buffer;

// These return SMELT_ERROR_RESOURCES if `malloc` gives null, SMELT_ERROR_LINK if there is no such
// export, or its trap. The buffer is empty then. Without `elements` it is filled with zeros.
smelt_status smelt_buffer_create(smelt_guest guest, const void* elements, uint64_t count,
                                 size_t element_size, smelt_buffer* buffer);
smelt_status smelt_buffer_of_string(smelt_guest guest, const char* text, smelt_buffer* buffer);

// Takes over what the guest has allocated for its caller.
smelt_buffer smelt_buffer_adopt(smelt_span span);

// Leaves the buffer empty. It calls no guest if the buffer was empty, or if the instance has been
// destroyed or reset since.
smelt_status smelt_buffer_free(smelt_buffer* buffer);

#ifdef __cplusplus
}
#else

// `SMELT_SCOPED smelt_buffer name = {0};` is freed when it goes out of scope.
#define SMELT_SCOPED __attribute__((cleanup(smelt_buffer_free)))

// A span that knows its elements' type. Reading one into another type does not compile:
//
//   SMELT_SPAN(uint16_t) samples = {.bytes = buffer.span};
//   uint16_t sample;
//   SMELT_GET(samples, 3, &sample);
#define SMELT_SPAN(type)   \
  struct {                 \
    smelt_span bytes;      \
    type (*element)(void); \
  }
#define SMELT_ELEMENT_OF(span, pointer) \
  _Generic((pointer), __typeof__((span).element())*: (pointer))
#define SMELT_GET(span, index, pointer) \
  smelt_span_read((span).bytes, index, 1, sizeof *(pointer), SMELT_ELEMENT_OF(span, pointer))
#define SMELT_SET(span, index, value)                                \
  smelt_span_write((span).bytes, index, 1, sizeof((span).element()), \
                   (__typeof__((span).element())[]){value})

#endif

#endif
