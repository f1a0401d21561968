#include "translator/emit/description.h"

#include <fmt/format.h>

#include <vector>

#include "translator/ir/print.h"

namespace smelt::emit {
namespace {

using ir::Kind;
using ir::kNone;
using ir::quote;

constexpr const char* kKinds[] = {"SMELT_FUNC", "SMELT_TABLE", "SMELT_MEMORY", "SMELT_GLOBAL",
                                  "SMELT_TAG"};

std::string name_literal(std::string_view name) {
  return fmt::format("{{{}, {}}}", quote(name), name.size());
}

std::string limits_fields(const ir::Limits& limits) {
  return fmt::format("{}u, {}u, {}, {}", limits.minimum, limits.maximum.value_or(0),
                     limits.maximum.has_value(), limits.is64);
}

class DescriptionWriter {
 public:
  explicit DescriptionWriter(Unit& unit) : unit_(unit), module_(unit.module) {}

  std::string write() {
    write_data();
    for (Index i = 0; i < module_.tables.size(); ++i) write_constant_table(i);
    write_bind();
    std::string fields = imports();
    fields += exports();
    fields += function_names();
    fields += definitions();
    const std::string instance = unit_.name("instance");
    const Index func_count = unit_.plan.func_slot_count;
    fields += fmt::format(
        "  sizeof({}),\n  {},\n  {},\n  {},\n  {}, {},\n", instance, unit_.name("bind"),
        unit_.entry(module_.initializer), module_.interruptible,
        func_count == 0 ? "0" : fmt::format("offsetof({}, funcs)", instance), func_count);
    fields += start_export();
    out_ += fmt::format("\nconst smelt_module {} = {{\n{}}};\n", unit_.name("module"), fields);
    return std::move(out_);
  }

 private:
  void array(std::string_view head, const std::vector<std::string>& rows) {
    out_ += fmt::format("\n{}[] = {{\n", head);
    for (const std::string& row : rows) out_ += fmt::format("  {},\n", row);
    out_ += "};\n";
  }

  // Defines an array, and returns the description's two fields for it.
  std::string list(std::string_view type, std::string_view what,
                   const std::vector<std::string>& rows) {
    if (rows.empty()) return "  NULL, 0,\n";
    array(fmt::format("static const {} {}", type, unit_.name(what)), rows);
    return fmt::format("  {}, {},\n", unit_.name(what), rows.size());
  }

  // ---- Data and tables ----

  void write_data() {
    if (module_.data.empty()) return;
    std::vector<std::string> rows;
    for (Index i = 0; i < module_.data.size(); ++i) {
      const ir::DataSegment& segment = module_.data[i];
      rows.push_back(fmt::format("{{{}u, {}, {}}}", as_number(segment.offset).value_or(0),
                                 unit_.plan.data_start[i], segment.bytes.size()));
    }
    array("const smelt_data_segment " + unit_.data_segments(), rows);

    if (const std::string& file = unit_.plan.options.data_file; !file.empty()) {
      out_ += fmt::format("\nSMELT_INCLUDE_DATA({}, {});\n", unit_.data(), quote(quote(file)));
      return;
    }
    constexpr std::size_t kBytesPerLine = 512;
    const std::string bytes = data_bytes(module_);
    out_ += fmt::format("\nconst char {}[] = \"\"", unit_.data());
    for (std::size_t i = 0; i < bytes.size(); i += kBytesPerLine) {
      out_ += "\n  " + quote(std::string_view(bytes).substr(i, kBytesPerLine));
    }
    out_ += ";\n";
  }

  void write_constant_table(Index index) {
    const auto& functions = module_.tables[index].constant;
    if (!functions) return;
    std::vector<std::string> slots;
    std::vector<std::string> tail_slots;
    for (const Index function : *functions) {
      const bool present = function != kNone && module_.functions[function].live;
      slots.push_back(present ? fmt::format("{{(smelt_code){}, {}}}", unit_.callable(function),
                                            module_.functions[function].type + 1)
                              : fmt::format("{{NULL, {}}}", function == kNone ? 0 : UINT32_MAX));
      if (unit_.plan.tail_value_count > 0)
        tail_slots.push_back(present ? tail_slot(function) : "{NULL, NULL}");
    }
    slots.emplace_back("{NULL, 0}");
    array("const smelt_slot " + unit_.slots(index), slots);
    if (unit_.plan.tail_value_count == 0) return;
    tail_slots.emplace_back("{NULL, NULL}");
    array("const smelt_tail_slot " + unit_.tail_slots(index), tail_slots);
  }

  std::string tail_slot(Index function) {
    if (!unit_.plan.makes_tail_calls[function]) return "{NULL, NULL}";
    const bool can_jump = module_.functions[function].large_frame == 0;
    return fmt::format("{{(smelt_code){}, {}}}", can_jump ? unit_.body(function) : "NULL",
                       unit_.tail_entry(function));
  }

  void write_bind() {
    std::vector<std::string> rows;
    for (Index i = 0; i < module_.functions.size(); ++i) {
      const ir::Function& function = module_.functions[i];
      if (function.imported || !function.referenced) continue;
      rows.push_back(fmt::format("{{{}, (smelt_code){}, NULL, {}}}", unit_.signature(function.type),
                                 unit_.entry(i),
                                 unit_.plan.makes_tail_calls[i] ? unit_.tail_entry(i) : "NULL"));
    }
    std::string statements;
    if (!rows.empty()) {
      array("static const smelt_func " + unit_.name("funcs"), rows);
      statements = fmt::format(
          "  smelt_func* funcs = &(({}*)instance)->funcs[{}];\n"
          "  for (size_t i = 0; i < {}; ++i) {{\n"
          "    funcs[i] = {}[i];\n"
          "    funcs[i].context = instance;\n"
          "  }}\n",
          unit_.name("instance"), unit_.plan.func_slot_count - rows.size(), rows.size(),
          unit_.name("funcs"));
    }
    out_ += fmt::format("\nstatic void {}(smelt_instance* instance) {{\n{}}}\n", unit_.name("bind"),
                        statements);
  }

  // ---- Items ----

  std::string item(Kind kind, Index index) {
    bool imported = false;
    std::string type;
    switch (kind) {
      case Kind::Func:
        imported = module_.functions[index].imported;
        type = ".type = " + unit_.signature(module_.functions[index].type);
        break;
      case Kind::Tag:
        imported = module_.tags[index].imported;
        type = ".type = " + unit_.signature(module_.tags[index].type);
        break;
      case Kind::Global: {
        const ir::Global& global = module_.globals[index];
        imported = global.imported;
        type = fmt::format(".is_mutable = {}, .type = {}", global.is_mutable,
                           quote(module_.types.code(global.type)));
        break;
      }
      case Kind::Table: {
        const ir::Table& table = module_.tables[index];
        imported = table.imported;
        type = fmt::format(".table = &(const smelt_table_type){{{}, {}}}",
                           quote(module_.types.code(table.element)), limits_fields(table.limits));
        break;
      }
      case Kind::Memory: {
        const ir::Memory& memory = module_.memories[index];
        imported = memory.imported;
        type = fmt::format(".memory = &(const smelt_memory_type){{{}, {}, {}, {}}}",
                           limits_fields(memory.limits), memory.shared, memory.page_size_log2,
                           memory.guarded);
        break;
      }
    }
    return fmt::format("{{.kind = {}, .offset = {}, .imported = {}, {}}}",
                       kKinds[static_cast<int>(kind)], unit_.offset_of(kind, index), imported,
                       type);
  }

  std::string imports() {
    std::vector<std::string> rows;
    rows.reserve(module_.imports.size());
    for (const ir::Import& import : module_.imports) {
      rows.push_back(fmt::format("{{{}, {}, {}}}", name_literal(import.module),
                                 name_literal(import.name), item(import.kind, import.index)));
    }
    return list("smelt_import", "import_list", rows);
  }

  std::string exports() {
    std::vector<std::string> rows;
    for (const ir::Export& exported : module_.exports) {
      const std::string invoker = exported.kind == Kind::Func
                                      ? unit_.invoker(module_.functions[exported.index].type)
                                      : "NULL";
      rows.push_back(fmt::format("{{{}, {}, {}}}", name_literal(exported.name),
                                 item(exported.kind, exported.index), invoker));
    }
    return list("smelt_export", "export_list", rows);
  }

  [[nodiscard]] std::string start_export() const {
    for (Index i = 0; i < module_.exports.size(); ++i) {
      const ir::Export& exported = module_.exports[i];
      if (is_initialize(module_, exported) && exported.index == module_.start) {
        return fmt::format("  &{}[{}],\n", unit_.name("export_list"), i);
      }
    }
    return "  NULL,\n";
  }

  std::string function_names() {
    std::vector<std::string> rows;
    for (Index i = 0; i < module_.functions.size(); ++i) {
      const ir::Function& function = module_.functions[i];
      if (!function.live || function.imported || function.name.empty()) continue;
      rows.push_back(fmt::format("{{{}, {}}}", i, quote(function.name)));
    }
    return list("smelt_function_name", "function_names", rows);
  }

  // What the runtime has to set up or release.
  std::string definitions() {
    std::vector<std::string> rows;
    const auto add = [&](Kind kind, const auto& items, const auto& wanted) {
      for (Index i = 0; i < items.size(); ++i) {
        if (!items[i].imported && wanted(items[i])) rows.push_back(item(kind, i));
      }
    };
    const auto always = [](const auto&) { return true; };
    add(Kind::Memory, module_.memories, always);
    add(Kind::Table, module_.tables, [](const ir::Table& table) { return !table.constant; });
    add(Kind::Tag, module_.tags, always);
    add(Kind::Global, module_.globals,
        [](const ir::Global& global) { return global.type.is_exception(); });
    return list("smelt_item", "definitions", rows);
  }

  Unit& unit_;
  const ir::Module& module_;
  std::string out_;
};

}  // namespace

std::string description(Unit& unit) { return DescriptionWriter(unit).write(); }

bool is_initialize(const ir::Module& module, const ir::Export& exported) {
  return exported.kind == Kind::Func && exported.name == "_initialize" &&
         module.signature_of(exported.index) == ir::Signature{};
}

std::string data_bytes(const ir::Module& module) {
  std::string bytes;
  for (const ir::DataSegment& segment : module.data) bytes += segment.bytes;
  return bytes;
}

std::string signature_definitions(Unit& unit, const std::set<Index>& types) {
  std::string text = types.empty() ? "" : "\n";
  for (const Index type : types) {
    text += fmt::format("const char {}[] = {};\n", unit.signature(type),
                        quote(unit.module.types.code(unit.module.types[type])));
  }
  return text;
}

}  // namespace smelt::emit
