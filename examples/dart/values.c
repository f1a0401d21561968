#include "values.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>

smelt_guest guest;

static char *constants, *constants_end;

void check(smelt_status status) {
  if (status != SMELT_OK) smelt_raise(status, smelt_last_message());
}

// With null `units` it only counts.
static uint32_t decode(const char* text, size_t size, uint16_t* units) {
  mbstate_t state = {0};
  uint32_t count = 0;
  for (size_t at = 0;; ++count) {
    char16_t unit = 0;
    size_t used = mbrtoc16(&unit, text + at, size - at, &state);
    if (used == (size_t)-1 || used == (size_t)-2) return count;
    if (used != (size_t)-3) at += used == 0 ? 1 : used;
    if (units) units[count] = unit;
  }
}

static size_t constant_size(size_t length) { return sizeof(string) + (length + 1) / 2 * 4; }

void reserve_constants(size_t count, size_t bytes) {
  constants = constants_end = calloc(count * constant_size(1) + constant_size(bytes), 1);
  if (!constants) abort();
}

void* new_constant(const char* text, size_t size) {
  string* made = (string*)constants_end;
  made->length = decode(text, size, made->units);
  constants_end += constant_size(made->length);
  return made;
}

string* string_or_null(void* value) {
  if ((uintptr_t)value - (uintptr_t)constants < (uintptr_t)(constants_end - constants))
    return value;
  string* found = smelt_external_bytes(guest, value, NULL);
  return found && !found->is_array ? found : NULL;
}

array* array_or_null(void* value) {
  array* found = smelt_external_bytes(guest, value, NULL);
  return found && found->is_array ? found : NULL;
}

string* string_of(void* value) {
  string* found = string_or_null(value);
  if (!found) smelt_raise(SMELT_TRAP_HOST, "expected a string");
  return found;
}

array* array_of(void* value) {
  array* found = array_or_null(value);
  if (!found) smelt_raise(SMELT_TRAP_HOST, "expected an array");
  return found;
}

void* new_string(uint64_t length) {
  if (length > 1 << 28) smelt_raise(SMELT_TRAP_OUT_OF_MEMORY, "the string is too long");
  void* made = NULL;
  check(smelt_external_create(guest, sizeof(string) + 2 * (size_t)length, NULL, &made));
  string_of(made)->length = (uint32_t)length;
  return made;
}

void* new_text(const char* text) {
  void* made = new_string(decode(text, strlen(text), NULL));
  decode(text, strlen(text), string_of(made)->units);
  return made;
}

void* new_part(void* whole, uint32_t start, uint32_t end) {
  const string* from = string_of(whole);
  if (end > from->length) end = from->length;
  if (start > end) start = end;
  void* made = new_string(end - start);
  memcpy(string_of(made)->units, from->units + start, 2 * (size_t)(end - start));
  return made;
}

// The collector calls this once the guest has let go of an array.
static void release_array(void* bytes) {
  const array* dead = bytes;
  for (uint32_t i = 0; i < dead->length; ++i) smelt_handle_destroy(dead->items[i]);
}

void* new_array(uint32_t length) {
  void* made = NULL;
  size_t size = sizeof(array) + length * sizeof(smelt_handle*);
  check(smelt_external_create(guest, size, release_array, &made));
  *(array*)smelt_external_bytes(guest, made, NULL) = (array){true, length};
  return made;
}

void put(void* into, uint32_t index, void* value) {
  check(smelt_handle_create(guest, value, &array_of(into)->items[index]));
}

void print(const string* text) {
  mbstate_t state = {0};
  for (uint32_t i = 0; i < text->length; ++i) {
    char bytes[MB_LEN_MAX];
    size_t size = c16rtomb(bytes, text->units[i], &state);
    if (size != (size_t)-1) fwrite(bytes, 1, size, stdout);
  }
  putchar('\n');
}

const char* ascii(const string* text, char* buffer, size_t size) {
  size_t i = 0;
  for (; i < text->length && i + 1 < size; ++i)
    buffer[i] = (char)(text->units[i] < 128 ? text->units[i] : '?');
  buffer[i] = '\0';
  return buffer;
}
