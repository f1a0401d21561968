// Adapts a module to stock wasm2c's way of linking, translates it, and puts the files together.
#include "translator/emit/wasm2c/wasm2c.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/emit/wasm2c/glue.h"
#include "translator/emit/wasm2c/header.h"
#include "translator/emit/wasm2c/interface.h"

namespace smelt::wasm2c {
namespace {

using ir::Index;

// Stock accepts a memory or table that can grow past the import's maximum. Its tags are shared by
// all instances, so the glue supplies every one; those imports come after the module's own.
void relax_imports(ir::Module& module) {
  for (ir::Memory& memory : module.memories) {
    if (memory.imported) memory.limits.maximum.reset();
  }
  for (ir::Table& table : module.tables) {
    if (table.imported) table.limits.maximum.reset();
  }
  for (Index i = 0; i < module.tags.size(); ++i) {
    if (module.tags[i].imported) continue;
    module.tags[i].imported = true;
    module.imports.push_back({.kind = ir::Kind::Tag, .index = i});
  }
}

std::string prelude(const ir::Module& module, const Interface& interface) {
  return fmt::format(
      "// Written by smelt wasm2c. Compile it with the runtime in `smelt wasm2c --runtime-dir`.\n"
      "#define SMELT_W2C_TYPES {}\n"
      "#define SMELT_W2C_NEEDS_GUARD_PAGES {:d}\n"
      "#include \"wasm-rt-module.h\"\n",
      interface.hidden("types"), std::ranges::any_of(module.memories, &ir::Memory::guarded));
}

std::string text_or_include(const std::string& text, const std::string& file) {
  return file.empty() ? text : fmt::format("#include \"{}\"\n", file);
}

}  // namespace

Files translate(ir::Module module, const Options& options) {
  const Interface interface(module, options.module_name);
  Files files;
  files.header = header(module, interface);

  relax_imports(module);
  optimize(module, options.optimize);
  files.prelude = prelude(module, interface);
  files.units = emit_c(module, {.name = interface.native, .unit_count = options.unit_count}).units;

  files.units.front() +=
      "\n" + text_or_include(files.header, options.header_file) + glue(module, interface);
  for (std::string& unit : files.units) {
    unit.insert(0, text_or_include(files.prelude, options.prelude_file) + "\n");
  }
  return files;
}

}  // namespace smelt::wasm2c
