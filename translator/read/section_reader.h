// Receives a binary module's sections from wabt's decoder, has wabt's validator check each item and
// records it in an ir::Module. CodeReader adds the instructions.
//
// Failures are thrown through the decoder, so no item is recorded unless it was validated.
#pragma once

#include <wabt/binary-reader-nop.h>
#include <wabt/shared-validator.h>

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "translator/error.h"
#include "translator/ir/module.h"

namespace smelt::read {

inline constexpr const char* kUsesGc =
    "the module uses garbage collection (GC), which smelt does not support";
inline constexpr const char* kRecursiveType =
    "the module has a recursive type, part of garbage collection (GC), which smelt does not "
    "support";

// All that smelt can translate.
wabt::Features supported_features();

class SectionReader : public wabt::BinaryReaderNop {
 public:
  using Result = wabt::Result;
  using Index = wabt::Index;
  using Offset = wabt::Offset;
  using Name = std::string_view;

  explicit SectionReader(std::string_view bytes);

  ir::Module take_module() { return std::move(module_); }

  bool OnError(const wabt::Error& error) override;
  Result BeginSection(Index index, wabt::BinarySection kind, Offset size) override;
  Result BeginCustomSection(Index index, Offset size, Name name) override;
  Result EndModule() override;

  Result OnTypeCount(Index count) override { return at_most(count, "types"); }
  Result OnImportCount(Index count) override { return at_most(count, "imports"); }
  Result OnFunctionCount(Index count) override { return at_most(count, "functions"); }
  Result OnGlobalCount(Index count) override { return at_most(count, "globals"); }
  Result OnTagCount(Index count) override { return at_most(count, "tags"); }
  Result OnExportCount(Index count) override { return at_most(count, "exports"); }
  Result OnElemSegmentCount(Index count) override { return at_most(count, "element segments"); }
  Result OnDataSegmentCount(Index count) override { return at_most(count, "data segments"); }

  Result OnFuncType(Index index, Index param_count, wabt::Type* params, Index result_count,
                    wabt::Type* results) override;
  Result OnImportFunc(Index import, Name module, Name name, Index index, Index type) override;
  Result OnImportTable(Index import, Name module, Name name, Index index, wabt::Type element,
                       const wabt::Limits* limits) override;
  Result OnImportMemory(Index import, Name module, Name name, Index index,
                        const wabt::Limits* limits, std::uint32_t page_size) override;
  Result OnImportGlobal(Index import, Name module, Name name, Index index, wabt::Type type,
                        bool is_mutable) override;
  Result OnImportTag(Index import, Name module, Name name, Index index, Index type) override;

  Result OnFunction(Index index, Index type) override;
  Result BeginTable(Index index, wabt::Type element, const wabt::Limits* limits,
                    wabt::TableInitExprStatus init) override;
  Result BeginTableInitExpr(Index index) override;
  Result EndTableInitExpr(Index index) override;
  Result OnMemory(Index index, const wabt::Limits* limits, std::uint32_t page_size) override;
  Result OnTagType(Index index, Index type) override;
  Result BeginGlobal(Index index, wabt::Type type, bool is_mutable) override;
  Result BeginGlobalInitExpr(Index index) override;
  Result EndGlobalInitExpr(Index index) override;
  Result OnExport(Index index, wabt::ExternalKind kind, Index item, Name name) override;
  Result OnStartFunction(Index function) override;

  Result BeginElemSegment(Index index, Index table, std::uint8_t flags) override;
  Result BeginElemSegmentInitExpr(Index index) override;
  Result EndElemSegmentInitExpr(Index index) override;
  Result OnElemSegmentElemType(Index index, wabt::Type type) override;
  Result OnElemSegmentElemExprCount(Index index, Index count) override;
  Result BeginElemExpr(Index segment, Index index) override;
  Result EndElemExpr(Index segment, Index index) override;

  Result OnDataCount(Index count) override;
  Result BeginDataSegment(Index index, Index memory, std::uint8_t flags) override;
  Result BeginDataSegmentInitExpr(Index index) override;
  Result EndDataSegmentInitExpr(Index index) override;
  Result OnDataSegmentData(Index index, const void* data, wabt::Address size) override;

  Result OnModuleName(Name name) override;
  Result OnFunctionName(Index function, Name name) override;
  Result BeginCodeMetadataSection(Name name, Offset size) override;
  Result OnCodeMetadataCount(Index function, Index count) override;
  Result OnCodeMetadata(Offset offset, const void* data, wabt::Address size) override;

 protected:
  // Instructions that arrive between these two form a constant expression.
  virtual void begin_constant(const ir::ValueType& type) = 0;
  virtual ir::ConstExpr end_constant() = 0;

  [[nodiscard]] wabt::Location here() const { return wabt::Location(state->offset); }
  [[nodiscard]] wabt::Var var(Index index) const { return wabt::Var(index, here()); }

  [[noreturn]] void fail(ModuleError::Kind kind, const std::string& cause) const;
  // Throws the validator's first complaint, if it has one.
  void check(Result result) const;
  void limit(std::uint64_t amount, std::uint64_t most, std::string_view what) const;

  // These also check the type indices that they meet.
  [[nodiscard]] ir::ValueType value_type(wabt::Type type) const;
  [[nodiscard]] ir::Index canonical_type(Index type) const;

  [[nodiscard]] ir::Hint hint_at(Index function, Offset offset_in_body) const;

  ir::Module module_;
  wabt::Errors errors_;
  wabt::SharedValidator validator_;
  Index current_function_ = ir::kNone;  // for messages

 private:
  Result at_most(Index count, std::string_view what) const;
  void add_table(wabt::Type element, const wabt::Limits& limits, wabt::TableImportStatus imported,
                 wabt::TableInitExprStatus init);
  Result add_import(Name module, Name name, ir::Kind kind, Index index);
  Result begin_init(wabt::Type type);
  [[nodiscard]] bool stopped_at_gc(std::string_view message) const;

  std::string_view bytes_;
  std::vector<ir::Index> canonical_types_;
  std::unordered_map<std::string, ir::Index> type_of_code_;
  wabt::Type pending_type_ = wabt::Type::Void;  // of the table, global or segment being read
  bool in_custom_payload_ = false;

  bool reading_hints_ = false;
  Index hinted_function_ = 0;
  std::map<std::pair<Index, Offset>, ir::Hint> hints_;
};

}  // namespace smelt::read
