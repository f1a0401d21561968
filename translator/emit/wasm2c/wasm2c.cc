// Adapts a module to stock wasm2c's way of linking, translates it, and puts the files together.
#include "translator/emit/wasm2c/wasm2c.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/emit/emit.h"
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
      "// Compile this with the runtime in `smelt wasm2c --runtime-dir`.\n"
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
  Interface interface(module, options.module_name);
  Files files;
  files.header = emit::banner(options.origin) + header(module, interface);

  relax_imports(module);
  optimize(module, options.optimize);
  const std::string bare_prelude = prelude(module, interface);
  files.prelude = emit::banner(options.origin) + bare_prelude;
  const auto first_unit_end = [&](emit::Unit& unit) {
    interface.type_stems = unit.plan.symbols.types;
    return "\n" + text_or_include(files.header, options.header_file) + glue(unit, interface);
  };
  files.units =
      emit::emit_with(
          module,
          {.name = interface.native, .origin = options.origin, .unit_count = options.unit_count},
          first_unit_end)
          .units;
  const std::string banner = emit::banner(options.origin);
  for (std::string& unit : files.units)
    unit.insert(banner.size(), text_or_include(bare_prelude, options.prelude_file));
  return files;
}

}  // namespace smelt::wasm2c
