// Callbacks, and the host's calls of function pointers.
//
// A callback is in no table. Its pointer is an index past the end of the module's table, where an
// indirect call would trap, and the call looks among the callbacks before it does. So the table may
// be constant or closed to the host, and the guest's instructions on it see no difference.
#include <smelt/callback.h>

#include "internal.h"

enum { MOST_CALLBACKS = 1 << 16, CALLBACK_BIT = 1 << 30 };

// Null, with a message, if the module has no function pointers of this type.
static const smelt_export* find_caller(const smelt_module* module, const char* signature) {
  for (uint32_t i = 0; i < module->pointer_caller_count; ++i) {
    const smelt_export* caller = &module->pointer_callers[i];
    if (strcmp(caller->name.bytes, signature) == 0) return caller;
  }
  smelt_fail(SMELT_ERROR_LINK, "the module has no function pointers with the signature \"%s\"%s",
             signature, module->pointer_caller_count == 0 ? "; translate it with --callbacks" : "");
  return NULL;
}

static bool add_slots(smelt_instance* instance) {
  uint32_t old = instance->callback_count;
  uint32_t count = old == 0 ? 8 : 2 * old;
  if (count > MOST_CALLBACKS) return false;
  smelt_callback_slot* slots = realloc(instance->callbacks, count * sizeof *slots);
  if (!slots) return false;
  for (uint32_t i = old; i < count; ++i) {
    slots[i] = (smelt_callback_slot){.pointer = CALLBACK_BIT | i, .next_free = i + 2};
  }
  slots[count - 1].next_free = 0;
  instance->callbacks = slots;
  instance->callback_count = count;
  instance->free_callback = old + 1;
  return true;
}

smelt_status smelt_callback_create(smelt_guest guest, const char* signature, smelt_code code,
                                   void* context, smelt_callback* callback) {
  *callback = (smelt_callback){0};
  const smelt_life* life = smelt_life_of(guest);
  if (!life) return SMELT_TRAP_NULL_REFERENCE;
  if (!code) return smelt_fail_with(SMELT_TRAP_NULL_FUNCTION, "a callback's function is null");
  smelt_instance* instance = life->instance;
  const smelt_export* caller = find_caller(instance->module, signature);
  if (!caller) return SMELT_ERROR_LINK;
  if (instance->free_callback == 0 && !add_slots(instance)) {
    return smelt_fail_with(SMELT_ERROR_RESOURCES, "the instance has no room for another callback");
  }
  smelt_callback_slot* slot = &instance->callbacks[instance->free_callback - 1];
  instance->free_callback = slot->next_free;
  slot->func = (smelt_func){caller->name.bytes, code, context, NULL};  // the module's own string
  *callback = (smelt_callback){guest, slot->pointer};
  return SMELT_OK;
}

static smelt_callback_slot* slot_in_use(const smelt_instance* instance, uint64_t pointer) {
  uint32_t number = (uint16_t)pointer;
  if (number >= instance->callback_count) return NULL;
  smelt_callback_slot* slot = &instance->callbacks[number];
  return slot->pointer == pointer && slot->func.signature ? slot : NULL;
}

bool smelt_callback_release(smelt_callback* callback) {
  smelt_instance* instance = smelt_guest_instance(callback->guest);
  smelt_callback_slot* slot = instance ? slot_in_use(instance, callback->pointer) : NULL;
  *callback = (smelt_callback){0};
  if (!slot) return false;
  *slot = (smelt_callback_slot){
      .pointer = CALLBACK_BIT | (slot->pointer + MOST_CALLBACKS) % CALLBACK_BIT,
      .next_free = instance->free_callback};
  instance->free_callback = (uint16_t)slot->pointer + 1U;
  return true;
}

void smelt_refuse_callback(const smelt_instance* instance, uint64_t table_size, uint64_t index,
                           const char* signature) {
  const smelt_callback_slot* slot = slot_in_use(instance, index);
  smelt_refuse_element(index, table_size, signature, slot ? slot->func.signature : NULL);
}

// The number of types in a signature's parameters, or in its results.
static size_t count_types(const char** signature) {
  size_t count = 0;
  const char* at = *signature;
  for (int depth = 0; *at && (depth > 0 || *at != ':'); ++at) {
    depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
    if (depth == 0 && *at != '!' && *at != '}') ++count;
  }
  *signature = *at ? at + 1 : at;
  return count;
}

smelt_status smelt_invoke_pointer(smelt_guest guest, uint64_t pointer, const char* signature,
                                  smelt_value* values) {
  const smelt_life* life = smelt_life_of(guest);
  if (!life) return SMELT_TRAP_NULL_REFERENCE;
  const smelt_module* module = life->instance->module;
  const smelt_export* caller = find_caller(module, signature);
  if (!caller) return module->pointer_caller_count == 0 ? SMELT_ERROR_LINK : SMELT_TRAP_CALL_TYPE;

  size_t parameter_count = count_types(&signature);
  size_t result_count = count_types(&signature);
  smelt_value all[1 + parameter_count + result_count];
  if (caller->item.type[0] == 'I') {
    all[0].i64 = pointer;
  } else {
    all[0].i32 = pointer < UINT32_MAX ? (uint32_t)pointer : UINT32_MAX;
  }
  for (size_t i = 0; i < parameter_count; ++i) all[i + 1] = values[i];
  smelt_status status = smelt_invoke(life->instance, caller, all);
  for (size_t i = 0; status == SMELT_OK && i < result_count; ++i) values[i] = all[i];
  return status;
}
