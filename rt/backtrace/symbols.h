// Finds the C functions and lines at addresses of this process.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_INLINED = 24 };

typedef struct native_line {
  uint32_t line;  // zero if unknown
  uint32_t column;
} native_line;

typedef struct native_call {
  const char* function;
  native_line called_at;  // in the function that it is inlined into
} native_call;

typedef struct native_frame {
  uint64_t address;      // in its file
  const char* function;  // null if unknown
  size_t source_file;    // one number for a C file's functions, or without DWARF its static ones
  native_line at;        // in the innermost function
  native_call inlined[MAX_INLINED];  // outermost first; the innermost are kept
  size_t inlined_count;
} native_frame;

// The program or a library, with its file mapped if that can be read.
typedef struct native_object {
  uintptr_t bias;  // between its addresses in memory and in the file
  uintptr_t begin, end;
  const uint8_t* file;
  size_t file_size;
} native_object;

// False if the address is in no object, or the system has no way to tell.
bool smelt_open_object(uintptr_t address, native_object* object);
void smelt_close_object(const native_object* object);

// Fills in what the file tells, which is nothing if it is stripped. The names last until it is
// closed.
void smelt_name_frames(const native_object* object, native_frame* frames, size_t count);
