#include "translator/read/section_reader.h"

#include <fmt/format.h>

#include <bit>

#include "translator/read/limits.h"

namespace smelt::read {
namespace {

using Kind = ModuleError::Kind;
using Result = wabt::Result;

ir::Limits convert(const wabt::Limits& limits) {
  ir::Limits result;
  result.minimum = limits.initial;
  if (limits.has_max) result.maximum = limits.max;
  result.is64 = limits.is_64;
  return result;
}

ir::Kind convert(wabt::ExternalKind kind) {
  switch (kind) {
    case wabt::ExternalKind::Func: return ir::Kind::Func;
    case wabt::ExternalKind::Table: return ir::Kind::Table;
    case wabt::ExternalKind::Memory: return ir::Kind::Memory;
    case wabt::ExternalKind::Global: return ir::Kind::Global;
    default: return ir::Kind::Tag;
  }
}

wabt::Type address_type(const ir::Limits& limits) {
  return limits.is64 ? wabt::Type::I64 : wabt::Type::I32;
}

std::pair<wabt::SegmentKind, ir::SegmentMode> segment_mode(std::uint8_t flags) {
  if ((flags & wabt::SegDeclared) == wabt::SegDeclared) {
    return {wabt::SegmentKind::Declared, ir::SegmentMode::Declared};
  }
  if ((flags & wabt::SegPassive) != 0)
    return {wabt::SegmentKind::Passive, ir::SegmentMode::Passive};
  return {wabt::SegmentKind::Active, ir::SegmentMode::Active};
}

// wabt's decoder stops at an alignment of 2^32, but the binary format goes up to 2^63.
bool is_large_alignment(const std::string& message) {
  constexpr std::string_view kLabel = " alignment: ";
  const std::size_t at = message.find(kLabel);
  if (!message.starts_with("invalid ") || at == std::string::npos) return false;
  return std::stoull(message.substr(at + kLabel.size())) < 64;
}

}  // namespace

wabt::Features supported_features() {
  wabt::Features features;
  features.EnableAll();
  features.disable_gc();
  features.disable_compact_imports();
  return features;
}

SectionReader::SectionReader(std::string_view bytes)
    : validator_(&errors_, wabt::ValidateOptions(supported_features())), bytes_(bytes) {}

// ---- Failures ----

void SectionReader::fail(Kind kind, const std::string& cause) const {
  const std::string place = fmt::format("{:#x}", state->offset);
  if (current_function_ == ir::kNone) throw ModuleError(kind, place, cause);
  throw ModuleError(kind, place, fmt::format("in function {}: {}", current_function_, cause));
}

void SectionReader::check(Result result) const {
  if (!errors_.empty()) fail(Kind::Invalid, errors_.front().message);
  if (wabt::Failed(result)) fail(Kind::Invalid, "the validator rejects this");
}

void SectionReader::limit(std::uint64_t amount, std::uint64_t most, std::string_view what) const {
  if (amount > most) fail(Kind::OverLimit, fmt::format("more than {} {}", most, what));
}

Result SectionReader::at_most(Index count, std::string_view what) const {
  limit(count, limits::kItems, what);
  return Result::Ok;
}

// wabt cannot decode GC, so it is known by the byte at which the decoder gave up.
bool SectionReader::stopped_at_gc(std::string_view message) const {
  if (state->offset == 0 || state->offset > bytes_.size()) return false;
  const auto byte = static_cast<std::uint8_t>(bytes_[state->offset - 1]);
  const auto mentions = [&](std::string_view text) { return message.find(text) != message.npos; };
  if (mentions("unable to read") || mentions("leb128")) return false;
  if (mentions("unexpected opcode"))
    return message.ends_with(": 0xfb") || message.ends_with(": 0xd3");
  if (mentions("type form")) return (byte >= 0x4e && byte <= 0x50) || byte == 0x5e || byte == 0x5f;
  const bool gc_heap_type = (byte >= 0x6a && byte <= 0x6e) || (byte >= 0x71 && byte <= 0x74);
  return mentions("type") && gc_heap_type;
}

bool SectionReader::OnError(const wabt::Error& error) {
  // What a custom section holds never makes a module malformed.
  if (in_custom_payload_ && error.error_level == wabt::ErrorLevel::Warning) return true;
  if (stopped_at_gc(error.message)) {
    fail(Kind::UsesGc, kUsesGc);
  }
  if (error.message.find("extends past end") != std::string::npos) {
    fail(Kind::Malformed, "the module is truncated: a section extends past its end");
  }
  fail(is_large_alignment(error.message) ? Kind::Invalid : Kind::Malformed, error.message);
}

Result SectionReader::BeginSection(Index, wabt::BinarySection, Offset) {
  in_custom_payload_ = false;
  return Result::Ok;
}

Result SectionReader::BeginCustomSection(Index, Offset, Name) {
  in_custom_payload_ = true;
  return Result::Ok;
}

Result SectionReader::EndModule() {
  check(validator_.EndModule());
  for (const ir::Export& item : module_.exports) {
    if (item.kind != ir::Kind::Func) continue;
    std::string& name = module_.functions[item.index].name;
    if (name.empty()) name = item.name;
  }
  return Result::Ok;
}

// ---- Types ----

ir::Index SectionReader::canonical_type(Index type) const {
  if (type >= canonical_types_.size()) fail(Kind::Invalid, fmt::format("unknown type {}", type));
  return canonical_types_[type];
}

ir::ValueType SectionReader::value_type(wabt::Type type) const {
  const std::string null = type.IsNonNullableRef() ? "!" : "";
  switch (type) {
    case wabt::Type::I32: return {ir::Type::I32, "i"};
    case wabt::Type::I64: return {ir::Type::I64, "I"};
    case wabt::Type::F32: return {ir::Type::F32, "f"};
    case wabt::Type::F64: return {ir::Type::F64, "F"};
    case wabt::Type::V128: return {ir::Type::V128, "v"};
    case wabt::Type::FuncRef: return {ir::Type::Ref, null + "r"};
    case wabt::Type::ExternRef: return {ir::Type::Ref, null + "x"};
    case wabt::Type::ExnRef: return {ir::Type::Exn, "e"};
    case wabt::Type::Ref:
    case wabt::Type::RefNull: {
      const ir::Signature& target = module_.types[canonical_type(type.GetReferenceIndex())];
      return {ir::Type::Ref, null + "(" + target.code() + ")"};
    }
    default: fail(Kind::UsesGc, kUsesGc);
  }
}

Result SectionReader::OnFuncType(Index index, Index param_count, wabt::Type* params,
                                 Index result_count, wabt::Type* results) {
  limit(param_count, limits::kParameters, "parameters");
  limit(result_count, limits::kParameters, "results");
  std::size_t spelling = 0;
  const auto convert_all = [&](std::span<const wabt::Type> types) {
    std::vector<ir::ValueType> converted;
    for (const wabt::Type type : types) {
      if (type.IsReferenceWithIndex() && type.GetReferenceIndex() == index) {
        fail(Kind::UsesGc, kRecursiveType);
      }
      spelling += converted.emplace_back(value_type(type)).code.size();
      limit(spelling, limits::kTypeSpelling, "types within one type");
    }
    return converted;
  };
  ir::Signature signature{convert_all({params, param_count}), convert_all({results, result_count})};
  check(validator_.OnFuncType(here(), param_count, params, result_count, results, index));

  const auto [entry, is_new] = type_of_code_.emplace(signature.code(), module_.types.size());
  if (is_new) module_.types.push_back(std::move(signature));
  canonical_types_.push_back(entry->second);
  return Result::Ok;
}

// ---- Imports ----

Result SectionReader::add_import(Name module, Name name, ir::Kind kind, Index index) {
  module_.imports.push_back({std::string(module), std::string(name), kind, index});
  return Result::Ok;
}

Result SectionReader::OnImportFunc(Index, Name module, Name name, Index index, Index type) {
  OnFunction(index, type);
  module_.functions.back().imported = true;
  return add_import(module, name, ir::Kind::Func, index);
}

Result SectionReader::OnImportTable(Index, Name module, Name name, Index index, wabt::Type element,
                                    const wabt::Limits* limits) {
  add_table(element, *limits, wabt::TableImportStatus::TableIsImported,
            wabt::TableInitExprStatus::TableWithoutInitExpression);
  return add_import(module, name, ir::Kind::Table, index);
}

Result SectionReader::OnImportMemory(Index, Name module, Name name, Index index,
                                     const wabt::Limits* limits, std::uint32_t page_size) {
  OnMemory(index, limits, page_size);
  module_.memories.back().imported = true;
  return add_import(module, name, ir::Kind::Memory, index);
}

Result SectionReader::OnImportGlobal(Index, Name module, Name name, Index index, wabt::Type type,
                                     bool is_mutable) {
  BeginGlobal(index, type, is_mutable);
  check(validator_.OnGlobalImport(here(), type, is_mutable));
  module_.globals.back().imported = true;
  return add_import(module, name, ir::Kind::Global, index);
}

Result SectionReader::OnImportTag(Index, Name module, Name name, Index index, Index type) {
  OnTagType(index, type);
  module_.tags.back().imported = true;
  return add_import(module, name, ir::Kind::Tag, index);
}

// ---- Definitions ----

Result SectionReader::begin_init(wabt::Type type) {
  check(validator_.BeginInitExpr(here(), type));
  begin_constant(value_type(type));
  return Result::Ok;
}

Result SectionReader::OnFunction(Index, Index type) {
  const ir::Index canonical = canonical_type(type);
  check(validator_.OnFunction(here(), var(type)));
  module_.functions.emplace_back().type = canonical;
  return Result::Ok;
}

void SectionReader::add_table(wabt::Type element, const wabt::Limits& limits,
                              wabt::TableImportStatus imported, wabt::TableInitExprStatus init) {
  limit(module_.tables.size() + 1, limits::kTables, "tables");
  ir::Table& table = module_.tables.emplace_back();
  table.element = value_type(element);
  table.limits = convert(limits);
  table.imported = imported == wabt::TableImportStatus::TableIsImported;
  check(validator_.OnTable(here(), element, limits, imported, init));
  pending_type_ = element;
}

Result SectionReader::BeginTable(Index, wabt::Type element, const wabt::Limits* limits,
                                 wabt::TableInitExprStatus init) {
  add_table(element, *limits, wabt::TableImportStatus::TableIsNotImported, init);
  return Result::Ok;
}

Result SectionReader::BeginTableInitExpr(Index) { return begin_init(pending_type_); }

Result SectionReader::EndTableInitExpr(Index) {
  module_.tables.back().init = end_constant();
  return Result::Ok;
}

Result SectionReader::OnMemory(Index, const wabt::Limits* limits, std::uint32_t page_size) {
  limit(module_.memories.size() + 1, limits::kMemories, "memories");
  check(validator_.OnMemory(here(), *limits, page_size));
  ir::Memory& memory = module_.memories.emplace_back();
  memory.limits = convert(*limits);
  memory.shared = limits->is_shared;
  memory.page_size_log2 = static_cast<std::uint8_t>(std::countr_zero(page_size));
  return Result::Ok;
}

Result SectionReader::OnTagType(Index, Index type) {
  const ir::Index canonical = canonical_type(type);
  check(validator_.OnTag(here(), var(type)));
  module_.tags.push_back({.type = canonical});
  return Result::Ok;
}

Result SectionReader::BeginGlobal(Index, wabt::Type type, bool is_mutable) {
  ir::Global& global = module_.globals.emplace_back();
  global.type = value_type(type);
  global.is_mutable = is_mutable;
  pending_type_ = type;
  return Result::Ok;
}

Result SectionReader::BeginGlobalInitExpr(Index) { return begin_init(pending_type_); }

// WebAssembly 3.0 lets a constant expression read any earlier immutable global, and wabt only the
// imported ones. Declaring each global as an import, after its own initialiser, gives the new rule.
Result SectionReader::EndGlobalInitExpr(Index) {
  ir::Global& global = module_.globals.back();
  global.init = end_constant();
  check(validator_.OnGlobalImport(here(), pending_type_, global.is_mutable));
  return Result::Ok;
}

Result SectionReader::OnExport(Index, wabt::ExternalKind kind, Index item, Name name) {
  check(validator_.OnExport(here(), kind, var(item), name));
  module_.exports.push_back({std::string(name), convert(kind), item});
  return Result::Ok;
}

Result SectionReader::OnStartFunction(Index function) {
  check(validator_.OnStart(here(), var(function)));
  module_.start = function;
  return Result::Ok;
}

// ---- Segments ----

Result SectionReader::BeginElemSegment(Index, Index table, std::uint8_t flags) {
  const auto [kind, mode] = segment_mode(flags);
  check(validator_.OnElemSegment(here(), var(table), kind));
  ir::ElementSegment& segment = module_.elements.emplace_back();
  segment.mode = mode;
  segment.table = table;
  return Result::Ok;
}

Result SectionReader::BeginElemSegmentInitExpr(Index) {
  return begin_init(address_type(module_.tables.at(module_.elements.back().table).limits));
}

Result SectionReader::EndElemSegmentInitExpr(Index) {
  module_.elements.back().offset = end_constant();
  return Result::Ok;
}

Result SectionReader::OnElemSegmentElemType(Index, wabt::Type type) {
  if (!value_type(type).is_reference()) fail(Kind::Malformed, "malformed reference type");
  check(validator_.OnElemSegmentElemType(here(), type));
  pending_type_ = type;
  return Result::Ok;
}

Result SectionReader::OnElemSegmentElemExprCount(Index, Index count) {
  limit(count, limits::kSegmentElements, "elements in a segment");
  return Result::Ok;
}

Result SectionReader::BeginElemExpr(Index, Index) { return begin_init(pending_type_); }

Result SectionReader::EndElemExpr(Index, Index) {
  module_.elements.back().items.push_back(end_constant().at(0));
  return Result::Ok;
}

Result SectionReader::OnDataCount(Index count) {
  validator_.OnDataCount(count);
  return at_most(count, "data segments");
}

Result SectionReader::BeginDataSegment(Index, Index memory, std::uint8_t flags) {
  const auto [kind, mode] = segment_mode(flags);
  if (flags > 2) fail(Kind::Malformed, "malformed data segment kind");
  check(validator_.OnDataSegment(here(), var(memory), kind));
  ir::DataSegment& segment = module_.data.emplace_back();
  segment.mode = mode;
  segment.memory = memory;
  return Result::Ok;
}

Result SectionReader::BeginDataSegmentInitExpr(Index) {
  return begin_init(address_type(module_.memories.at(module_.data.back().memory).limits));
}

Result SectionReader::EndDataSegmentInitExpr(Index) {
  module_.data.back().offset = end_constant();
  return Result::Ok;
}

Result SectionReader::OnDataSegmentData(Index, const void* data, wabt::Address size) {
  if (size > 0) module_.data.back().bytes.assign(static_cast<const char*>(data), size);
  return Result::Ok;
}

// ---- Custom sections ----

Result SectionReader::OnModuleName(Name name) {
  module_.name = name;
  return Result::Ok;
}

Result SectionReader::OnFunctionName(Index function, Name name) {
  if (function < module_.functions.size()) module_.functions[function].name = name;
  return Result::Ok;
}

Result SectionReader::BeginCodeMetadataSection(Name name, Offset) {
  reading_hints_ = name == "branch_hint";
  return Result::Ok;
}

Result SectionReader::OnCodeMetadataCount(Index function, Index) {
  hinted_function_ = function;
  return Result::Ok;
}

Result SectionReader::OnCodeMetadata(Offset offset, const void* data, wabt::Address size) {
  if (reading_hints_ && size == 1) {
    const bool taken = *static_cast<const std::uint8_t*>(data) != 0;
    hints_[{hinted_function_, offset}] = taken ? ir::Hint::Likely : ir::Hint::Unlikely;
  }
  return Result::Ok;
}

ir::Hint SectionReader::hint_at(Index function, Offset offset_in_body) const {
  const auto found = hints_.find({function, offset_in_body});
  return found == hints_.end() ? ir::Hint::None : found->second;
}

}  // namespace smelt::read
