// Translation for a host that was written against stock wasm2c. The module's code is what emit_c
// writes; this adds stock's header, and the functions behind it, which use the runtime in
// rt/wasm2c/.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "translator/translator.h"

namespace smelt::wasm2c {

struct Options {
  std::string module_name;  // any bytes
  std::string origin;       // as in EmitOptions
  std::size_t unit_count = 1;
  // The names under which the units include Files::header and Files::prelude. If one is empty, that
  // text is part of the units instead.
  std::string header_file;
  std::string prelude_file;
  OptimizeOptions optimize;
};

struct Files {
  std::string header;
  std::string prelude;
  std::vector<std::string> units;
};

// Takes a module that has not been optimised. Throws ModuleError if two of its names become one in
// C, or if it imports or exports something that the layer has no stock form for.
Files translate(ir::Module module, const Options& options);

}  // namespace smelt::wasm2c
