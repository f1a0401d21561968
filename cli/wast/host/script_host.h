// The main() of a compiled script. It carries out requests and judges nothing, so it is the same
// for every script and can run anywhere that the modules can.
//
// It reads requests from standard input and answers each with one line on standard output. Numbers
// are hexadecimal. A NAME is its length, then each of its bytes. VALUES are a count, then a TYPE
// and the low and high 64 bits for each. A TYPE is i, I, f, F, v, a for an anyref, or r for any
// other reference. An anyref's high half is its smelt_form, and one of the host's has its pointer.
//
// The input starts with the number of instances that there will be.
//
//   new MODULE INSTANCE
//   register INSTANCE NAME
//   invoke INSTANCE NAME VALUES COUNT TYPE...  the arguments, then the types of the results
//   get INSTANCE NAME TYPE
//   thread LENGTH REQUESTS                     that many bytes of requests run on a new thread
//   wait POSITION                              among this thread's running ones; their answers come
//   first
//
// An answer is `ok` and the two halves of each result, `trap MESSAGE`, `exception`,
// `unlinkable MESSAGE`, or `error MESSAGE`.
#ifndef SMELT_WAST_SCRIPT_HOST_H
#define SMELT_WAST_SCRIPT_HOST_H

#include <smelt/rt.h>

// `guarded` says whether the modules expect guard pages around the memories that they import.
int smelt_script_main(const smelt_module* const* modules, size_t module_count, bool guarded);

#endif
