// Entries into guest code, and the calls that are made through them.

#include "internal.h"

// Not inlined, so that the calls in it stay out of the function that holds the entry.
SMELT_NOINLINE static void run(void (*body)(void*), void* argument) { body(argument); }

// `callee` is null unless the host is calling into that instance.
SMELT_ENTRY_FUNCTION static smelt_status enter(void (*body)(void*), void* argument,
                                               bool for_exceptions, const smelt_instance* callee) {
  SMELT_ENTER(for_exceptions);
  entry.instance = callee;
  if (callee && callee->module->interruptible) SMELT_ALLOW_INTERRUPTS(callee);
  run(body, argument);
  SMELT_LEAVE();
  return SMELT_OK;
}

smelt_status smelt_protect(void (*body)(void*), void* argument) {
  return enter(body, argument, false, NULL);
}

smelt_status smelt_run_start(smelt_instance* instance) {
  return enter(instance->module->start, instance, false, instance);
}

// ---- Calls ----

typedef struct {
  smelt_invoker invoke;
  const smelt_func* func;
  smelt_value* values;
} invocation;

static void run_invocation(void* argument) {
  const invocation* call = argument;
  call->invoke(call->func, call->values);
}

smelt_status smelt_invoke(smelt_instance* instance, const smelt_export* which,
                          smelt_value* values) {
  if (which->item.kind != SMELT_FUNC) {
    return smelt_fail(SMELT_ERROR_LINK, "export \"%s\" is not a function", which->name.bytes);
  }
  smelt_func func = smelt_instance_export(instance, which).as.func;
  invocation call = {which->invoke, &func, values};
  return enter(run_invocation, &call, false, instance);
}

void smelt_call_catching(smelt_invoker invoke, const smelt_func* func, smelt_value* values) {
  invocation call = {invoke, func, values};
  enter(run_invocation, &call, true, NULL);
}

static void run_tail_calls(void* results) {
  do {
    void (*entry)(void*, smelt_value*) = smelt_thread.tail_entry;
    smelt_thread.tail_entry = NULL;
    *(smelt_value**)results = smelt_thread.tail_values;
    entry(smelt_thread.tail_context, smelt_thread.tail_values);
  } while (smelt_thread.tail_entry);
}

smelt_value* smelt_run_tail_calls(bool catching) {
  smelt_value* results = NULL;
  if (catching) {
    enter(run_tail_calls, (void*)&results, true, NULL);
  } else {
    run_tail_calls((void*)&results);
    if (smelt_thread.exception) smelt_propagate();
  }
  return results;
}

void smelt_check_callee(const smelt_func* func, const char* signature) {
  if (strcmp(func->signature, signature) != 0) smelt_trap(SMELT_TRAP_CALL_TYPE);
}
