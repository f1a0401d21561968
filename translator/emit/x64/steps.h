// Steps: the instructions that machine code leaves to C.
//
// Machine code does only the common, simple things itself. For any other instruction it calls a C
// function that holds just that one, written by the same code as all other C. So SIMD, atomics,
// division, tables and exceptions have one definition, and need no knowledge of the processor here.
// Equal instructions share a step.
#pragma once

#include <cstdint>
#include <vector>

#include "translator/emit/plan.h"

namespace smelt::emit::x64 {

bool needs_step(const Plan& plan, const ir::Inst& inst);

// The step for the instruction at `position`. Its variables are its parameters.
ir::Body step_body(const ir::Body& body, ir::Index position);

// Equal for instructions that can share a step.
std::vector<std::uint64_t> step_key(const ir::Body& body, ir::Index position);

}  // namespace smelt::emit::x64
