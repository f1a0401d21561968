// The quick tier: x86-64 machine code straight from the IR, in time that is linear in its size.
// This compiles a module's functions of that tier into one object file.
#pragma once

#include <string>
#include <vector>

#include "translator/emit/unit.h"

namespace smelt::emit::x64 {

// A C function that the machine code calls; see steps.h.
struct Step {
  std::string name;
  ir::Body body;
};

struct MachineCode {
  std::string object;
  std::vector<Step> steps;
  std::string assertions;  // C for the first unit
};

MachineCode compile_module(const Unit& first);

}  // namespace smelt::emit::x64
