// The traps that have a detail.
#include "internal.h"

void smelt_trap_access(uint64_t address, uint64_t size) {
  smelt_note_access(address, size);
  smelt_trap(SMELT_TRAP_MEMORY_BOUNDS);
}

void smelt_refuse_element(uint64_t index, uint64_t table_size, const char* expected,
                          const char* found) {
  smelt_note_element(index, table_size, expected, found);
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
