// Finds features in a module's declarations and operations.
#include "cli/features.h"

#include <set>
#include <string_view>
#include <utility>

namespace smelt::cli {
namespace {

using Features = std::set<std::string_view>;

constexpr std::pair<ir::Feature, std::string_view> kNames[] = {
    {ir::Feature::BulkMemory, "bulk-memory"},
    {ir::Feature::Exceptions, "exceptions"},
    {ir::Feature::FunctionReferences, "function-references"},
    {ir::Feature::Gc, "gc"},
    {ir::Feature::ReferenceTypes, "reference-types"},
    {ir::Feature::RelaxedSimd, "relaxed-simd"},
    {ir::Feature::SaturatingFloatToInt, "saturating-float-to-int"},
    {ir::Feature::SignExtension, "sign-extension"},
    {ir::Feature::Simd, "simd"},
    {ir::Feature::TailCall, "tail-call"},
    {ir::Feature::Threads, "threads"},
    {ir::Feature::WideArithmetic, "wide-arithmetic"},
};

void add_type(Features& features, ir::Type type) {
  if (type == ir::Type::V128) features.insert("simd");
  if (type == ir::Type::Exn) features.insert("exceptions");
}

void add_declared_type(Features& features, const ir::ValueType& type) {
  add_type(features, type.type);
  if (type.type != ir::Type::Ref) return;
  features.insert("reference-types");
  if (type != ir::kFuncRef && type != ir::kExternRef) features.insert("function-references");
}

void add_code(Features& features, const ir::Module& module) {
  for (const ir::Function& function : module.functions) {
    for (const ir::Type type : function.body.variables) add_type(features, type);
  }
  for (const auto& [feature, name] : kNames) {
    if (module.features.has(feature)) features.insert(name);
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
  add_if(module.memories.size() > 1, "multi-memory");
  add_if(module.tables.size() > 1, "reference-types");
  add_if(!module.tags.empty(), "exceptions");
  return {features.begin(), features.end()};
}

}  // namespace smelt::cli
