// Keeps the fields of an object that never escapes in variables, and does not allocate it.
//
// Such an object is a value whose every use reads or writes one known field. Nothing else can then
// reach it or ask for its identity. If its allocation runs again, the value stands for the new
// object alone, so one set of variables serves. No program can count on a heap to be full, so the
// trap for that need not be kept.
#include <map>

#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;

constexpr std::uint64_t kMostFields = 32;
constexpr int kRounds = 3;  // each can free the objects that the last one's held

// Nothing unless the instruction allocates an object of a known size.
std::optional<std::uint64_t> field_count(const Module& module, const Body& body, Value value) {
  const Inst& inst = body[value];
  if (inst.op == Op::ArrayAllocate) return body.number(body.arg(value, 0));
  if (inst.op != Op::StructNew && inst.op != Op::StructNewDefault) return std::nullopt;
  return module.types[inst.object].fields.size();
}

// Which field of its first operand the instruction accesses, if that is known.
std::optional<std::uint64_t> accessed_field(const Body& body, Index position) {
  const Op op = body[position].op;
  if (op == Op::StructGet || op == Op::StructSet) return body[position].field;
  if (op == Op::ArrayGet || op == Op::ArraySet) return body.number(body.arg(position, 1));
  return std::nullopt;
}

// An access with another layout is behind a cast that fails, and is left as it is.
bool suits(const Module& module, const Body& body, Value object, Index access) {
  const auto field = accessed_field(body, access);
  return field && field < field_count(module, body, object) &&
         module.types.is_subtype(body[object].object, body[access].object);
}

// The objects, each with room for its first variable.
std::map<Value, Index> find_captives(const Module& module, const Body& body) {
  std::map<Value, Index> captives;
  for (Index i = 0; i < body.size(); ++i) {
    for (Index k = 0; k < body[i].operand_count; ++k) {
      const Value operand = body.arg(i, k);
      if (captives.contains(operand) && (k != 0 || !suits(module, body, operand, i)))
        captives.erase(operand);
    }
    if (field_count(module, body, i).value_or(UINT64_MAX) <= kMostFields) captives[i] = kNone;
  }
  return captives;
}

Body dissolve(const Module& module, const Body& body, std::map<Value, Index> captives) {
  Rewriter rewriter(body);
  Body& out = rewriter.out;
  for (Index i = 0; i < body.size(); ++i) {
    const Inst& inst = body[i];
    rewriter.stand_in_for(i);
    if (const auto made = captives.find(i); made != captives.end()) {
      made->second = static_cast<Index>(out.variables.size());
      const std::vector<Field>& fields = module.types[inst.object].fields;
      for (std::uint64_t k = 0; k < field_count(module, body, i); ++k) {
        const Type type = fields[inst.op == Op::ArrayAllocate ? 0 : k].stored_type();
        out.set(out.new_variable(type), out.zero(type));
      }
      continue;
    }
    const auto field = accessed_field(body, i);
    const auto owner = field ? captives.find(body.arg(i, 0)) : captives.end();
    if (owner == captives.end()) {
      rewriter.copy(i);
      continue;
    }
    const auto variable = static_cast<Index>(owner->second + *field);
    if (inst.type != Type::None) {
      rewriter.replace(i, out.get(variable));
      continue;
    }
    Value value = rewriter.arg(i, inst.operand_count - 1U);
    if (const unsigned size = module.field_of(inst).packed_size; size != 0)
      value = out.op(Op::I32And, {value, out.i32((1U << 8 * size) - 1)});
    out.set(variable, value);
  }
  return rewriter.finish();
}

}  // namespace

void dissolve_objects(Module& module, Counts& counts) {
  if (!module.uses_gc()) return;
  for_optimized_bodies(module, [&](Index function, Body& body) {
    for (int round = 0; round < kRounds; ++round) {
      std::map<Value, Index> captives = find_captives(module, body);
      if (captives.empty()) return;
      counts.add("objects not allocated", captives.size());
      body = dissolve(module, body, std::move(captives));
      simplify_body(module, function, body);
    }
  });
}

}  // namespace smelt::passes
