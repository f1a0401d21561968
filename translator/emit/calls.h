// Calls, tail calls and throws as C.
//
// C has no tail calls, so a function that makes one leaves the callee and its arguments with the
// thread and returns; the wrapper that every ordinary call goes through then makes it. A callee
// that makes no tail calls itself ends the chain, and is simply called.
#pragma once

#include "translator/emit/unit.h"
#include "translator/emit/values.h"

namespace smelt::emit {

// Writes the call, Callee or Throw at `position`. Only a tail call needs the type of the caller.
void write_call(Unit& unit, Values& values, const ir::Body& body, Index caller_type,
                Index position);

}  // namespace smelt::emit
