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

template <typename Item>
void read_item_names(Cursor names, std::vector<Item>& items) {
  for (std::uint32_t left = names.count("names"); left > 0; --left) {
    const ir::Index index = names.u32("an index");
    const std::string_view name = names.name();
    if (index < items.size()) items[index].name = name;
  }
}

void read_local_names(Cursor names, std::vector<ir::Function>& functions) {
  for (std::uint32_t groups = names.count("functions"); groups > 0; --groups) {
    const ir::Index function = names.u32("a function");
    for (std::uint32_t left = names.count("names"); left > 0; --left) {
      const ir::Index local = names.u32("a local");
      const std::string_view name = names.name();
      if (function < functions.size() && !name.empty())
        functions[function].local_names[local] = name;
    }
  }
}

void read_subsection(std::uint8_t kind, Cursor names, ir::Module& module) {
  constexpr std::uint8_t kModule = 0, kFunctions = 1, kLocals = 2, kGlobals = 7;
  if (kind == kModule) module.name = names.name();
  if (kind == kFunctions) read_item_names(names, module.functions);
  if (kind == kLocals) read_local_names(names, module.functions);
  if (kind == kGlobals) read_item_names(names, module.globals);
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
