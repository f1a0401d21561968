// Finds features in a module's declarations and operations.
#include "cli/features.h"

#include <set>
#include <string_view>
#include <utility>

namespace smelt::cli {
namespace {

using Features = std::set<std::string_view>;

// An operation belongs to the feature of the first row that its name has a part of.
constexpr std::pair<std::string_view, std::string_view> kOperations[] = {
    {"relaxed", "relaxed-simd"},
    {"x16", "simd"},
    {"x8", "simd"},
    {"x4", "simd"},
    {"x2", "simd"},
    {"atomic.", "threads"},
    {"return_call", "tail-call"},
    {"throw_ref", "exceptions"},
    {"catch", "exceptions"},
    {"trunc_sat", "saturating-float-to-int"},
    {"i128.", "wide-arithmetic"},
    {"memory.copy", "bulk-memory"},
    {"memory.fill", "bulk-memory"},
    {"memory.init", "bulk-memory"},
    {"table.copy", "bulk-memory"},
    {"table.init", "bulk-memory"},
    {".drop", "bulk-memory"},
    {"ref.as_non_null", "function-references"},
    {"table.", "reference-types"},
    {"ref.", "reference-types"},
};

void add_type(Features& features, ir::Type type) {
  if (type == ir::Type::V128) features.insert("simd");
  if (type == ir::Type::Exn) features.insert("exceptions");
}

void add_declared_type(Features& features, const ir::ValueType& type) {
  add_type(features, type.type);
  if (type.type != ir::Type::Ref) return;
  features.insert("reference-types");
  if (type.code.size() > 1) features.insert("function-references");
}

void add_code(Features& features, const ir::Module& module) {
  std::set<ir::Op> ops;
  for (const ir::Function& function : module.functions) {
    for (const ir::Type type : function.body.variables) add_type(features, type);
    for (const ir::Inst& inst : function.body.code) {
      ops.insert(inst.op);
      add_type(features, inst.type);
    }
  }
  for (const ir::Op op : ops) {
    for (const auto& [part, feature] : kOperations) {
      if (info(op).text.find(part) == std::string_view::npos) continue;
      features.insert(feature);
      break;
    }
  }
}

}  // namespace

std::vector<std::string> features_of(const ir::Module& module) {
  Features features;
  const auto add_if = [&](bool used, std::string_view name) {
    if (used) features.insert(name);
  };
  add_code(features, module);
  for (const ir::Signature& signature : module.types) {
    for (const ir::ValueType& type : signature.params) add_declared_type(features, type);
    for (const ir::ValueType& type : signature.results) add_declared_type(features, type);
    add_if(signature.results.size() > 1, "multi-value");
  }
  for (const ir::Memory& memory : module.memories) {
    add_if(memory.shared, "threads");
    add_if(memory.limits.is64, "memory64");
    add_if(memory.page_size_log2 != 16, "custom-page-sizes");
  }
  for (const ir::Table& table : module.tables) add_if(table.limits.is64, "memory64");
  for (const ir::Global& global : module.globals) {
    add_declared_type(features, global.type);
    add_if(global.init.size() > 1, "extended-const");
  }
  for (const ir::DataSegment& segment : module.data) {
    add_if(segment.mode == ir::SegmentMode::Passive, "bulk-memory");
    add_if(segment.offset.size() > 1, "extended-const");
  }
  for (const ir::ElementSegment& segment : module.elements) {
    add_if(segment.offset.size() > 1, "extended-const");
  }
  add_if(module.uses_sign_extension, "sign-extension");
  add_if(module.memories.size() > 1, "multi-memory");
  add_if(module.tables.size() > 1, "reference-types");
  add_if(!module.tags.empty(), "exceptions");
  return {features.begin(), features.end()};
}

}  // namespace smelt::cli
