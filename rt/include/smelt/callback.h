// Function pointers across the wall, for a module that was translated with --callbacks.
//
// A module's header has typed forms of these, for each type of function pointer that it uses.
#ifndef SMELT_CALLBACK_H
#define SMELT_CALLBACK_H

#include <smelt/rt.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct smelt_callback {
  smelt_guest guest;
  uint32_t pointer;  // what to give to the guest
} smelt_callback;

// Makes a function pointer through which the guest calls `code`, as smelt_func describes that. It
// returns SMELT_ERROR_LINK if the module has no function pointers with this signature. An instance
// can have 65,536 callbacks at once.
smelt_status smelt_callback_create(smelt_guest guest, const char* signature, smelt_code code,
                                   void* context, smelt_callback* callback);

// From now on the guest traps if it calls the pointer. Returns false, and does nothing, if the
// callback has been released or its instance destroyed.
bool smelt_callback_release(smelt_callback* callback);

// Calls a guest's function pointer, as smelt_invoke calls an export. It traps as the guest would if
// that is null, out of range or of another type.
smelt_status smelt_invoke_pointer(smelt_guest guest, uint64_t pointer, const char* signature,
                                  smelt_value* values);

#ifdef __cplusplus
}
#endif

#endif
