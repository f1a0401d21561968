// An ELF object file that holds machine code, with the tables that a backtrace unwinds by.
#pragma once

#include <elf.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "translator/emit/x64/function.h"

namespace smelt::emit::x64 {

class Object {
 public:
  using Symbol = std::uint32_t;

  Object();

  // A symbol is another file's until it is defined.
  Symbol declare(std::string_view name, unsigned char type = STT_NOTYPE);
  void define(Symbol symbol, const Code& code,
              const std::function<Symbol(const Reference&)>& symbol_of);

  std::string finish();

 private:
  Elf64_Word add_name(std::string_view name);
  void describe_frame(Symbol symbol, const Code& code);
  void describe_lines(Symbol symbol, const Code& code);

  std::string lines_;
  std::vector<Elf64_Rela> line_relocations_;
  std::string names_;
  std::vector<Elf64_Sym> symbols_;
  std::string text_;
  std::vector<Elf64_Rela> text_relocations_;
  std::string frames_;
  std::vector<Elf64_Rela> frame_relocations_;
};

}  // namespace smelt::emit::x64
