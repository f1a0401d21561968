#include "translator/read/custom.h"

namespace smelt::read {
namespace {

template <typename Read>
void until_malformed(const Read& read) {
  try {
    read();
  } catch (const ModuleError&) {  // NOLINT(bugprone-empty-catch): the rest is ignored
  }
}

void read_subsection(std::uint8_t kind, Cursor names, ir::Module& module) {
  constexpr std::uint8_t kModule = 0;
  constexpr std::uint8_t kFunctions = 1;
  if (kind == kModule) module.name = names.name();
  if (kind != kFunctions) return;
  for (std::uint32_t left = names.count("names"); left > 0; --left) {
    const ir::Index function = names.u32("a function");
    const std::string_view name = names.name();
    if (function < module.functions.size()) module.functions[function].name = name;
  }
}

}  // namespace

void read_names(Cursor section, ir::Module& module) {
  until_malformed([&] {
    while (!section.done()) {
      const std::uint8_t kind = section.byte("a subsection");
      read_subsection(kind, section.part("a subsection"), module);
    }
  });
}

void read_hints(Cursor section, Hints& hints) {
  until_malformed([&] {
    for (std::uint32_t functions = section.count("functions"); functions > 0; --functions) {
      const ir::Index function = section.u32("a function");
      for (std::uint32_t left = section.count("hints"); left > 0; --left) {
        const std::uint32_t offset = section.u32("an offset");
        Cursor hint = section.part("a hint");
        if (hint.remaining() != 1) continue;
        hints[{function, offset}] = hint.byte("") != 0 ? ir::Hint::Likely : ir::Hint::Unlikely;
      }
    }
  });
}

}  // namespace smelt::read
