// The text format. wabt reads it, or else the assembler in ReadOptions; smelt has no parser of its
// own. Only the binary that comes out is validated.
#pragma once

#include <string>
#include <string_view>

#include "translator/translator.h"

namespace smelt::read {

// Turns text into a binary module, with its names. Throws ModuleError if it is malformed.
std::string assemble(std::string_view text, const Assembler& assembler = {});

// Assembles and decodes. An error's place is a line and column, where wabt can give one.
ir::Module decode_text(std::string_view text, const ReadOptions& options);

// Ends the message for text that wabt could not read, if there was no assembler to try.
inline constexpr std::string_view kInstallAssembler =
    "install wasm-tools or Binaryen's wasm-as, which smelt runs for text that it cannot read";

}  // namespace smelt::read
