// What `dart compile wasm` imports from JavaScript.
#ifndef DART_IMPORTS_H
#define DART_IMPORTS_H

#include <smelt/gc.h>

// A function that is not written here traps when it is called, and names itself.
smelt_extern find_function(const smelt_import* import);

// Takes the oldest callback that the program has scheduled. Null if there is none.
smelt_handle* next_microtask(void);

#endif
