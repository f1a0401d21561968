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

// Calls `take(index, inner index, name)`.
template <typename Take>
void read_inner_names(Cursor names, const Take& take) {
  for (std::uint32_t groups = names.count("groups of names"); groups > 0; --groups) {
    const ir::Index outer = names.u32("an index");
    for (std::uint32_t left = names.count("names"); left > 0; --left) {
      const ir::Index inner = names.u32("an index");
      if (const std::string_view name = names.name(); !name.empty()) take(outer, inner, name);
    }
  }
}

void read_type_names(Cursor names, ir::Module& module) {
  for (std::uint32_t left = names.count("names"); left > 0; --left) {
    const ir::Index type = names.u32("a type");
    if (const std::string_view name = names.name(); !name.empty()) module.type_names[type] = name;
  }
}

void read_subsection(std::uint8_t kind, Cursor names, ir::Module& module) {
  constexpr std::uint8_t kModule = 0, kFunctions = 1, kLocals = 2, kTypes = 4, kGlobals = 7,
                         kFields = 10;
  if (kind == kModule) module.name = names.name();
  if (kind == kFunctions) read_item_names(names, module.functions);
  if (kind == kLocals) {
    read_inner_names(names, [&](ir::Index function, ir::Index local, std::string_view name) {
      if (function < module.functions.size()) module.functions[function].local_names[local] = name;
    });
  }
  if (kind == kTypes) read_type_names(names, module);
  if (kind == kFields) {
    read_inner_names(names, [&](ir::Index type, ir::Index field, std::string_view name) {
      module.field_names[{type, field}] = name;
    });
  }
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
