#include "translator/emit/description.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>
#include <vector>

#include "translator/emit/objects.h"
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

// A line of data ends where its last bytes say, so an insertion changes only the lines around it.
std::size_t line_length(std::string_view bytes) {
  constexpr std::size_t kShortest = 64, kLongest = 1024, kWindow = 4, kOneIn = 191;
  const std::size_t most = std::min(bytes.size(), kLongest);
  for (std::size_t end = kShortest; end < most; ++end) {
    if (ir::hash_of(bytes.substr(end - kWindow, kWindow)) % kOneIn == 0) return end;
  }
  return most;
}

class DescriptionWriter {
 public:
  explicit DescriptionWriter(Unit& unit) : unit_(unit), module_(unit.module) {}

  std::string write() {
    write_data();
    for (Index i = 0; i < module_.tables.size(); ++i) write_constant_table(i);
    write_bind();
    if (module_.uses_gc()) {
      write_directs();
      out_ += heap_description(unit_);
    }
    std::string fields = imports();
    fields += exports();
    write_indices();
    fields += function_names("function_names", &ir::Function::name);
    fields += definitions();
    const std::string instance = unit_.name("instance");
    const Index func_count = unit_.plan.func_slot_count;
    fields += fmt::format(
        "  sizeof({}),\n  {},\n  {},\n  {},\n  {}, {},\n", instance, unit_.name("bind"),
        unit_.entry(module_.initializer), module_.interruptible,
        func_count == 0 ? "0" : fmt::format("offsetof({}, funcs)", instance), func_count);
    fields += start_export();
    fields += fmt::format("  {},\n  {},\n", module_.uses_gc() ? 2 : 1, dropped_flags());
    fields += pointer_callers();
    fields += fmt::format("  {},\n  {},\n", module_.traps_unknown_imports, symbols());
    fields += fmt::format("  {},\n", quote(unit_.plan.options.name));
    fields += function_names("demangled_names", &ir::Function::demangled_name);
    fields += fmt::format("  {},\n",
                          unit_.plan.options.lines == Lines::Plain ? "NULL" : unit_.debug_data());
    if (module_.uses_gc()) fields += fmt::format("  &{},\n", unit_.name("heap"));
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
    out_ += bytes_definition(unit_.data(), data_bytes(module_));
  }

  void write_constant_table(Index index) {
    const auto& functions = module_.tables[index].constant;
    if (!functions) return;
    std::vector<std::string> slots;
    std::vector<std::string> tail_slots;
    for (const Index function : *functions) {
      const bool present = function != kNone && module_.functions[function].live;
      if (function == kNone) {
        slots.emplace_back("{NULL, 0}");
      } else {
        // No call has the type of a function that was left out, and none can match this number.
        const Index type = module_.functions[function].type;
        slots.push_back(fmt::format("{{(smelt_code){}, {}{}}}",
                                    present ? unit_.callable(function) : "NULL", present ? "" : "~",
                                    unit_.type_number(type)));
      }
      if (unit_.plan.tail_value_count > 0)
        tail_slots.push_back(present ? tail_slot(function) : "{NULL, NULL}");
    }
    slots.emplace_back("{NULL, 0}");
    array("const smelt_slot " + unit_.slots(index), slots);
    out_ += fmt::format("const smelt_constant_table {}[] = {{{{{}, {}u, {}u, {}}}}};\n",
                        unit_.constant_table(index), unit_.slots(index), functions->size(),
                        module_.tables[index].limits.minimum, signature_list());
    if (unit_.plan.tail_value_count == 0) return;
    tail_slots.emplace_back("{NULL, NULL}");
    array("const smelt_tail_slot " + unit_.tail_slots(index), tail_slots);
  }

  // A string for each type, in the order of their numbers.
  std::string signature_list() {
    std::string name = unit_.name("signatures");
    if (std::exchange(has_signature_list_, true)) return name;
    out_ += fmt::format("static const char {}[] = \"\"", name);
    std::vector<std::string> codes(module_.types.size());
    for (Index type = 0; type < codes.size(); ++type) {
      if (module_.types[type].form == ir::Heap::Func)
        codes[unit_.plan.type_number[type]] = module_.types.code(module_.types[type]);
    }
    for (const std::string& code : codes) out_ += "\n  " + quote(code + '\0');
    out_ += ";\n";
    return name;
  }

  std::string tail_slot(Index function) {
    if (!unit_.plan.makes_tail_calls[function]) return "{NULL, NULL}";
    const bool can_jump = module_.functions[function].large_frame == 0;
    return fmt::format("{{(smelt_code){}, {}}}", can_jump ? unit_.body(function) : "NULL",
                       unit_.tail_entry(function));
  }

  void write_directs() {
    std::vector<std::string> rows;
    for (Index i = 0; i < module_.functions.size(); ++i) {
      const ir::Function& function = module_.functions[i];
      if (function.imported || !function.referenced) continue;
      rows.push_back(fmt::format("{{{{(smelt_code){}, {}}}, {}}}", unit_.callable(i),
                                 unit_.type_number(function.type), tail_slot(i)));
    }
    if (!rows.empty()) array("const smelt_direct " + unit_.direct_list(), rows);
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

  [[nodiscard]] std::string dropped_flags() const {
    const std::size_t count = module_.data.size() + module_.elements.size();
    if (count == 0) return "0, 0";
    return fmt::format("offsetof({}, {}_dropped), {}", unit_.name("instance"),
                       module_.data.empty() ? "elements" : "data", count);
  }

  std::string pointer_callers() {
    std::map<std::string, std::string> rows;  // in an order that new types leave alone
    for (const auto& [type, caller] : module_.pointer_callers) {
      rows[unit_.signature(type)] =
          fmt::format("{{{{{0}, {1}}}, {2}, {3}}}", unit_.signature(type),
                      module_.types.code(module_.types[type]).size(), item(Kind::Func, caller),
                      unit_.invoker(module_.functions[caller].type));
    }
    const auto texts = std::views::values(rows);
    return list("smelt_export", "pointer_callers", {texts.begin(), texts.end()});
  }

  [[nodiscard]] bool has_code(Index function) const {
    return module_.functions[function].live && module_.functions[function].code_size != 0 &&
           module_.functions[function].fallback_for == kNone;
  }

  // Each index is counted from the one before, so that a new function changes no other's line.
  void write_indices() {
    std::string indices;
    Index last = kNone;
    for (Index i = 0; i < module_.functions.size(); ++i) {
      if (!has_code(i) || module_.functions[i].name.empty()) continue;
      indices += "  " + unit_.name_for_function("index", i);
      if (last == kNone) indices += fmt::format(" = {}", i);
      if (last != kNone && last + 1 != i)
        indices += fmt::format(" = {} + {}", unit_.name_for_function("index", last), i - last);
      indices += ",\n";
      last = i;
    }
    if (!indices.empty()) out_ += "\nenum {\n" + indices + "};\n";
  }

  std::string function_names(std::string_view what, std::string ir::Function::* name) {
    std::vector<std::string> rows;
    for (Index i = 0; i < module_.functions.size(); ++i) {
      if (!has_code(i) || (module_.functions[i].*name).empty()) continue;
      rows.push_back(fmt::format("{{{}, {}}}", unit_.name_for_function("index", i),
                                 quote(module_.functions[i].*name)));
    }
    return list("smelt_function_name", what, rows);
  }

  std::string symbols() {
    out_ += fmt::format("\nstatic const char {}[] = \"", unit_.name("symbols"));
    for (Index i = 0; i < module_.functions.size(); ++i)
      out_ += has_code(i) ? "\"\n  \"" + unit_.plan.symbols.functions[i] + "\\n" : "\\n";
    out_ += "\";\n";
    return unit_.name("symbols");
  }

  // What the runtime has to set up, release or take a snapshot of.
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
    add(Kind::Global, module_.globals, always);
    return list("smelt_item", "definitions", rows);
  }

  Unit& unit_;
  const ir::Module& module_;
  std::string out_;
  bool has_signature_list_ = false;
};

}  // namespace

std::string description(Unit& unit) { return DescriptionWriter(unit).write(); }

std::string bytes_definition(std::string_view name, std::string_view bytes) {
  std::string text = fmt::format("\nSMELT_SHARED const char {}[] = \"\"", name);
  while (!bytes.empty()) {
    const std::size_t length = line_length(bytes);
    text += "\n  " + quote(bytes.substr(0, length));
    bytes.remove_prefix(length);
  }
  return text + ";\n";
}

bool is_initialize(const ir::Module& module, const ir::Export& exported) {
  return exported.kind == Kind::Func && exported.name == "_initialize" &&
         module.types.code(module.signature_of(exported.index)) == ":";
}

std::string data_bytes(const ir::Module& module) {
  std::string bytes;
  for (const ir::DataSegment& segment : module.data) bytes += segment.bytes;
  return bytes;
}

std::string signature_definitions(Unit& unit, const std::set<Index>& types) {
  std::set<std::string> lines;
  for (const Index type : types) {
    lines.insert(fmt::format("const char {}[] = {};\n", unit.signature(type),
                             quote(unit.module.types.code(unit.module.types[type]))));
  }
  std::string text = lines.empty() ? "" : "\n";
  for (const std::string& line : lines) text += line;
  return text;
}

}  // namespace smelt::emit
