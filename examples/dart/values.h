// The JavaScript values that a Dart program asks its host for: strings, and arrays of them.
#ifndef DART_VALUES_H
#define DART_VALUES_H

#include <smelt/gc.h>

// It is in the guest's heap, and is collected like any object. Only the module's constants, which
// come before there is a heap, are in the host's own memory.
typedef struct string {
  uint32_t is_array;  // zero
  uint32_t length;
  uint16_t units[];
} string;

typedef struct array {
  uint32_t is_array;
  uint32_t length;
  smelt_handle* items[];
} array;

extern smelt_guest guest;

// Ends the guest's call with the runtime's last message, unless the status is SMELT_OK.
void check(smelt_status status);

// Makes room for constants of so many bytes of UTF-8 in all.
void reserve_constants(size_t count, size_t bytes);
void* new_constant(const char* text, size_t size);

// These two give null for any other value. The next two trap.
string* string_or_null(void* value);
array* array_or_null(void* value);
string* string_of(void* value);
array* array_of(void* value);

void* new_string(uint64_t length);
void* new_text(const char* text);
void* new_part(void* whole, uint32_t start, uint32_t end);
void* new_array(uint32_t length);
void put(void* into, uint32_t index, void* value);

void print(const string* text);

// Its first characters, as ASCII.
const char* ascii(const string* text, char* buffer, size_t size);

#endif
