// What is known of a trap beyond its kind. It is put into words only if the host asks.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "internal.h"

typedef struct {
  enum { NO_DETAIL, ACCESS, ELEMENT } kind;
  bool is_new;
  uint64_t place, size;  // an address and its memory's size, or an index and its table's
  const char *expected, *found;
} trap_detail;

static _Thread_local trap_detail detail;

void smelt_settle_detail(void) {
  if (!detail.is_new) detail.kind = NO_DETAIL;
  detail.is_new = false;
}

// ---- Raising ----

void smelt_note_access(uint64_t address, uint64_t size) {
  detail = (trap_detail){
      .kind = ACCESS, .is_new = true, .place = address > size ? address : size, .size = size};
}

void smelt_trap_access(uint64_t address, uint64_t size) {
  smelt_note_access(address, size);
  smelt_trap(SMELT_TRAP_MEMORY_BOUNDS);
}

void smelt_refuse_element(uint64_t index, uint64_t table_size, const char* expected,
                          const char* found) {
  detail = (trap_detail){ELEMENT, true, index, table_size, expected, found};
  if (found) smelt_trap(SMELT_TRAP_CALL_TYPE);
  smelt_trap(index < table_size ? SMELT_TRAP_UNINITIALIZED_ELEMENT : SMELT_TRAP_UNDEFINED_ELEMENT);
}

void smelt_check_element(const smelt_table* table, uint64_t index, const char* signature) {
  const smelt_func* func = index < table->size ? table->elements[index] : NULL;
  if (func && strcmp(func->signature, signature) == 0) return;
  smelt_refuse_element(index, table->size, signature, func ? func->signature : NULL);
}

// The number of a function that was left out is inverted.
static const char* signature_numbered(const smelt_constant_table* table, uint32_t number) {
  if (number == 0) return NULL;
  const char* signature = table->signatures;
  for (uint32_t left = number > INT32_MAX ? ~number : number; left > 1; --left)
    signature += strlen(signature) + 1;
  return signature;
}

void smelt_refuse_slot(const smelt_constant_table* table, uint64_t index, uint32_t type) {
  smelt_refuse_element(
      index, table->size, signature_numbered(table, type),
      signature_numbered(table, index < table->stored ? table->slots[index].type : 0));
}

// ---- Words ----

// "(i32 f64) -> (i64)". A long one is cut short.
static void spell_signature(const char* signature, char* text, size_t size) {
  static const char letters[] = "iIfFvrxe(";
  static const char names[][10] = {"i32",     "i64",       "f32",    "f64", "v128",
                                   "funcref", "externref", "exnref", "ref"};
  size_t length = (size_t)snprintf(text, size, "(");
  for (int depth = 0; *signature && length < size; ++signature) {
    const char* letter = strchr(letters, *signature);
    if (depth == 0 && *signature == ':')
      length += (size_t)snprintf(text + length, size - length, ") -> (");
    if (depth == 0 && letter) {
      length += (size_t)snprintf(text + length, size - length, "%s%s",
                                 text[length - 1] == '(' ? "" : " ", names[letter - letters]);
    }
    depth += (*signature == '(') - (*signature == ')');
  }
  if (length < size) (void)snprintf(text + length, size - length, ")");
}

const char* smelt_last_detail(void) {
  static _Thread_local char text[256];
  if (detail.kind == NO_DETAIL) return "";
  if (detail.kind == ACCESS) {
    (void)snprintf(text, sizeof text,
                   "address %#" PRIx64 " is outside a memory of %" PRIu64 " bytes", detail.place,
                   detail.size);
    return text;
  }
  char expected[96];
  char found[96] = "null";
  spell_signature(detail.expected, expected, sizeof expected);
  if (detail.found) {
    spell_signature(detail.found, found, sizeof found);
  } else if (detail.place >= detail.size) {
    (void)snprintf(found, sizeof found, "outside a table of %" PRIu64, detail.size);
  }
  (void)snprintf(text, sizeof text, "index %" PRIu64 " is %s, and the call expects %s",
                 detail.place, found, expected);
  return text;
}
