// The binary format: decoding and validation of all of WebAssembly 3.0, and lowering to the IR.
#pragma once

#include <cstdint>
#include <string_view>

#include "translator/error.h"
#include "translator/ir/module.h"
#include "translator/read/context.h"

namespace smelt::read {

enum class Section : std::uint8_t {
  Custom,
  Type,
  Import,
  Function,
  Table,
  Memory,
  Global,
  Export,
  Start,
  Element,
  Code,
  Data,
  DataCount,
  Tag,
};

// A module that is well formed, and breaks a rule of validation at `site`.
class InvalidModule : public ModuleError {
 public:
  InvalidModule(const ModuleError& error, Site site) : ModuleError(error), site(site) {}

  Site site;
};

// Throws ModuleError. A module that is both malformed and invalid is malformed.
ir::Module decode(std::string_view bytes);

// The same for what was assembled from text, where naming data needs no data count section. wabt
// leaves that out if there is no data, and the module is then invalid, not malformed.
ir::Module decode_assembled(std::string_view bytes);

}  // namespace smelt::read
