// A module's sections (specification, sections 5.5 and 3.5).
//
// Each item is decoded, and then validated and recorded in one step. After the first invalid one
// the rest are only decoded, in case the module is malformed as well. So the module holds nothing
// that has not been validated, and no rule has to cope with an earlier item that was wrong.
#include "translator/read/binary.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "translator/read/code.h"
#include "translator/read/custom.h"
#include "translator/read/demangle.h"
#include "translator/read/dwarf.h"
#include "translator/read/items.h"
#include "translator/read/limits.h"
#include "translator/read/type_section.h"

namespace smelt::read {
namespace {

using ir::Index;
using ir::Kind;
using ir::SegmentMode;
using ir::ValueType;

constexpr Section kOrder[] = {
    Section::Type,      Section::Import, Section::Function, Section::Table, Section::Memory,
    Section::Tag,       Section::Global, Section::Export,   Section::Start, Section::Element,
    Section::DataCount, Section::Code,   Section::Data};

constexpr std::string_view kSectionNames[] = {
    "custom", "type",  "import",  "function", "table", "memory",     "global",
    "export", "start", "element", "code",     "data",  "data count", "tag"};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes)
      : whole_(bytes), in_(bytes), context_(bytes.size()), module_(context_.module) {}

  bool needs_data_count = true;

  ir::Module run() {
    read_header();
    while (!whole_.done()) read_section();
    expect_count(body_count_, function_count_, "function bodies");
    if (context_.data_count) expect_count(data_count_, *context_.data_count, "data segments");
    if (invalid_) throw InvalidModule(*invalid_);

    if (names_) read_names(*names_, module_);
    module_.globals.insert(module_.globals.end(), computed_items_.begin(), computed_items_.end());
    read_dwarf(dwarf_, module_);
    for (const ir::Export& item : module_.exports) {
      if (item.kind == Kind::Func && module_.functions[item.index].name.empty())
        module_.functions[item.index].name = item.name;
    }
    for (ir::Function& function : module_.functions) {
      std::string name = demangle(function.name);
      if (name != function.name) function.demangled_name = std::move(name);
    }
    return std::move(module_);
  }

 private:
  template <typename Step>
  void validate(const Step& step) {
    if (invalid_) return;
    try {
      step();
    } catch (const ModuleError& error) {
      if (error.kind() != ModuleError::Kind::Invalid) throw;
      invalid_.emplace(error, context_.site);
    }
  }

  // Returns the number of items.
  template <typename Read>
  Index each(std::string_view items, const Read& read) {
    const Index count = in_.count(items, limits::kItems);
    for (Index i = 0; i < count; ++i) {
      context_.offset = in_.offset();
      context_.site.item = i;
      context_.site.instruction = 0;
      read();
    }
    return count;
  }

  void expect_count(Index found, Index declared, std::string_view items) const {
    if (found != declared)
      whole_.malformed(whole_.offset(),
                       fmt::format("expected {} {}, not {}", declared, items, found));
  }

  void read_header() {
    if (whole_.bytes(4, "\\0asm") != std::string_view("\0asm", 4))
      whole_.malformed(0, "expected a module to start with \\0asm");
    if (const std::uint64_t version = whole_.little_endian(4, "a version"); version != 1)
      whole_.malformed(4, fmt::format("expected version 1 of the binary format, not {}", version));
  }

  void read_section() {
    const std::size_t start = context_.offset = whole_.offset();
    const std::uint8_t id = whole_.choice(std::size(kSectionNames) - 1, "a section");
    const std::string name = fmt::format("the {} section", kSectionNames[id]);
    const auto section = static_cast<Section>(id);
    in_ = whole_.part(name);
    if (section == Section::Custom) return read_custom();
    const auto* position = std::ranges::find(kOrder, section);
    if (position < next_) whole_.malformed(start, name + " is out of order, or comes twice");
    next_ = position + 1;
    context_.site = {.section = id};
    switch (section) {
      case Section::Type: each("types", [&] { read_group(); }); break;
      case Section::Import: each("imports", [&] { read_import(); }); break;
      case Section::Function:
        function_count_ = each("functions", [&] { read_item(Kind::Func, false); });
        break;
      case Section::Table: each("tables", [&] { read_table(); }); break;
      case Section::Memory: each("memories", [&] { read_item(Kind::Memory, false); }); break;
      case Section::Tag: each("tags", [&] { read_item(Kind::Tag, false); }); break;
      case Section::Global: each("globals", [&] { read_global(); }); break;
      case Section::Export: each("exports", [&] { read_export(); }); break;
      case Section::Start: read_start(); break;
      case Section::Element: each("element segments", [&] { read_elements(); }); break;
      case Section::DataCount: context_.data_count = in_.u32("a count"); break;
      case Section::Code: read_bodies(); break;
      default: data_count_ = each("data segments", [&] { read_data(); });
    }
    in_.expect_end(name);
  }

  void read_custom() {
    const std::string_view name = in_.name();
    if (name == "name" && !names_) names_ = in_;
    if (name.starts_with(".debug_")) dwarf_.sections.emplace(name, in_.bytes(in_.remaining(), ""));
    if (name == "metadata.code.branch_hint" && !std::exchange(has_hints_, true))
      read_hints(in_, context_.hints);
  }

  void read_group() {
    const std::vector<DeclaredType> group = decode_group(in_);
    validate([&] { add_group(context_, group); });
  }

  // ---- Constant expressions ----

  // Skips one, and returns where it is.
  Cursor read_constant() {
    const Cursor start = in_;
    InstructionReader(in_, true).skip_all();
    return start;
  }

  ir::ConstExpr constant(Cursor at, ValueType type) {
    InstructionReader reader(at, true);
    return CodeValidator::constant(context_, type, reader);
  }

  // ---- Items ----

  Index read_item(Kind kind, bool imported) {
    const ItemType type = decode_item_type(in_, kind);
    Index index = 0;
    validate([&] { index = add_item(context_, type, imported); });
    return index;
  }

  void read_import() {
    ir::Import import = {std::string(in_.name()), std::string(in_.name())};
    import.kind = static_cast<Kind>(in_.choice(4, "the kind of an import"));
    imported_functions_ += import.kind == Kind::Func ? 1 : 0;
    import.index = read_item(import.kind, true);
    module_.imports.push_back(std::move(import));
  }

  // The globals come later, so an initial value can read only the imported ones.
  void read_table() {
    const bool has_init = in_.accept(0x40);
    if (has_init) in_.choice(0, "a zero byte");
    const Index index = read_item(Kind::Table, false);
    const Cursor init = has_init ? read_constant() : in_;
    validate([&] {
      ir::Table& table = module_.tables[index];
      if (has_init) table.init = constant(init, table.element);
      if (!has_init && !table.element.has_default())
        context_.mismatch("a table", "an initial value", "none");
    });
  }

  void read_global() {
    const ItemType type = decode_item_type(in_, Kind::Global);
    const Cursor at = read_constant();
    validate([&] {
      ir::ConstExpr init = constant(at, context_.resolve(type.value));
      module_.globals[add_item(context_, type, false)].init = std::move(init);
    });
  }

  void read_export() {
    const std::string_view name = in_.name();
    const auto kind = static_cast<Kind>(in_.choice(4, "the kind of an export"));
    const Index index = in_.u32("an index");
    validate([&] {
      switch (kind) {
        case Kind::Func: context_.declare(index); break;
        case Kind::Table: (void)context_.table(index); break;
        case Kind::Memory: (void)context_.memory(index); break;
        case Kind::Global: (void)context_.global(index); break;
        case Kind::Tag: (void)context_.tag(index); break;
      }
      if (!export_names_.insert(name).second)
        context_.invalid(fmt::format("duplicate export \"{}\"", name));
      module_.exports.push_back({std::string(name), kind, index});
    });
  }

  void read_start() {
    const Index function = in_.u32("a function");
    validate([&] {
      const ir::Signature& type = module_.types[context_.function(function).type];
      if (type != ir::Signature{})
        context_.mismatch("the start function", "(func)", module_.types.text(type));
      module_.start = function;
    });
  }

  // ---- Segments ----

  // An item is computed once, as the instance starts. So one with GC becomes a global of its own.
  ir::ConstStep element_item(Cursor at, ValueType type) {
    ir::ConstExpr expr = constant(at, type);
    if (expr.back().op != ir::Op::Computed) return expr.back();
    computed_items_.push_back({.type = type, .init = std::move(expr)});
    return {ir::Op::GlobalGet, type.type, module_.globals.size() + computed_items_.size() - 1};
  }

  void read_elements() {
    constexpr unsigned kNotActive = 1, kExplicit = 2, kExpressions = 4;
    const std::uint32_t flags = in_.u32("an element segment's flags");
    if (flags > 7)
      in_.malformed(context_.offset, fmt::format("expected an element segment, not {:#x}", flags));
    ir::ElementSegment segment = {.mode = SegmentMode::Active};
    if ((flags & kNotActive) != 0) {
      segment.mode = (flags & kExplicit) != 0 ? SegmentMode::Declared : SegmentMode::Passive;
    } else if ((flags & kExplicit) != 0) {
      segment.table = in_.u32("a table");
    }
    const Cursor offset = segment.mode == SegmentMode::Active ? read_constant() : in_;
    const bool has_expressions = (flags & kExpressions) != 0;
    ValueType type = ir::kFuncRef.with_null(has_expressions);
    if (flags % kExpressions != 0 && has_expressions) type = in_.reference_type();
    if (flags % kExpressions != 0 && !has_expressions) in_.choice(0, "the kind of element");

    validate([&] {
      type = context_.resolve(type);
      if (segment.mode != SegmentMode::Active) return;
      const ir::Table& table = context_.table(segment.table);
      context_.require_match(type, table.element, "an element segment");
      segment.offset = constant(offset, {table.limits.address_type()});
    });
    for (Index left = in_.count("elements in a segment", limits::kSegmentElements); left > 0;
         --left) {
      context_.offset = in_.offset();
      const Cursor item = has_expressions ? read_constant() : in_;
      const Index function = has_expressions ? 0 : in_.u32("a function");
      validate([&] {
        if (!has_expressions) context_.declare(function);
        segment.items.push_back(has_expressions
                                    ? element_item(item, type)
                                    : ir::ConstStep{ir::Op::RefFunc, ir::Type::Ref, function});
      });
    }
    context_.element_types.push_back(type);
    module_.elements.push_back(std::move(segment));
  }

  void read_data() {
    const std::uint32_t flags = in_.u32("a data segment's flags");
    if (flags > 2)
      in_.malformed(context_.offset, fmt::format("expected a data segment, not {:#x}", flags));
    ir::DataSegment segment = {.mode = flags == 1 ? SegmentMode::Passive : SegmentMode::Active};
    if (flags == 2) segment.memory = in_.u32("a memory");
    if (segment.mode == SegmentMode::Active) {
      const Cursor offset = read_constant();
      validate([&] {
        segment.offset = constant(offset, {context_.memory(segment.memory).limits.address_type()});
      });
    }
    segment.bytes = in_.bytes(in_.u32("a size"), "the rest of a data segment");
    module_.data.push_back(std::move(segment));
  }

  // ---- Code ----

  void read_bodies() {
    dwarf_.code_start = in_.offset();
    expect_count(Cursor(in_).count("function bodies"), function_count_, "function bodies");
    body_count_ = each("functions", [&] {
      const Index function = imported_functions_ + context_.site.item;
      const auto named = [&](const ModuleError& error) {
        return ModuleError(error.kind(), error.place(),
                           fmt::format("in function {}: {}", function, error.what()));
      };
      const bool was_valid = !invalid_;
      try {
        read_body(function, in_.part("a function"));
      } catch (const ModuleError& error) {
        throw named(error);
      }
      if (was_valid && invalid_) invalid_ = InvalidModule(named(*invalid_), invalid_->site);
    });
  }

  void read_body(Index function, Cursor body) {
    const std::size_t start = body.offset();
    const std::size_t size = body.remaining();
    limit(size, limits::kFunctionBytes, "bytes in a function", start);
    std::vector<Locals> locals(body.count("runs of locals"));
    std::uint64_t count = 0;
    for (Locals& run : locals) {
      run = {body.u32("a count of locals"), body.value_type()};
      count += run.count;
    }
    if (count > UINT32_MAX) body.malformed(start, "expected fewer than 2^32 locals");

    InstructionReader reader(body, context_.data_count || !needs_data_count);
    validate([&] {
      limit(count + module_.signature_of(function).params.size(), limits::kLocals, "locals", start);
      ir::Body code = CodeValidator::function(context_, function, start, locals, reader);
      module_.functions[function].body = std::move(code);
      module_.functions[function].code_start = static_cast<std::uint32_t>(start);
      module_.functions[function].code_size = static_cast<std::uint32_t>(size);
    });
    reader.skip_all();
    body.expect_end("the function");
  }

  Cursor whole_;
  Cursor in_;  // the current section
  Context context_;
  ir::Module& module_;
  const Section* next_ = kOrder;
  std::optional<InvalidModule> invalid_;
  std::optional<Cursor> names_;
  Dwarf dwarf_;
  std::vector<ir::Global> computed_items_;  // which code must not be able to name
  bool has_hints_ = false;
  std::set<std::string_view> export_names_;  // not hashed, since names can be chosen to collide
  Index imported_functions_ = 0;
  Index function_count_ = 0;
  Index body_count_ = 0;
  Index data_count_ = 0;
};

}  // namespace

ir::Module decode(std::string_view bytes) { return Decoder(bytes).run(); }

ir::Module decode_assembled(std::string_view bytes) {
  Decoder decoder(bytes);
  decoder.needs_data_count = false;
  return decoder.run();
}

}  // namespace smelt::read
