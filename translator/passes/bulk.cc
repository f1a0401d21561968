// Expands memory.copy and memory.fill of a small constant length into loads and stores.
//
// Both must trap before writing anything. A copy loads all its pieces first, which also makes
// overlap harmless. Then the piece that ends last is stored first: if that is in bounds, so are the
// others.
//
// A processor stalls on a load that spans several recent stores. So pieces do not overlap, and
// those of a copy are no wider than the stores that the module can make itself.
#include <algorithm>
#include <bit>

#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;

constexpr std::uint64_t kLongest = 64;

// The last piece comes first.
std::vector<Inst> pieces_of(std::uint64_t length, std::uint64_t widest) {
  std::vector<Inst> pieces;
  for (std::uint64_t offset = 0; offset < length; offset += pieces.back().size) {
    const auto size = static_cast<std::uint8_t>(std::min(std::bit_floor(length - offset), widest));
    pieces.push_back({.size = size, .offset = offset});
  }
  std::ranges::rotate(pieces, pieces.end() - 1);
  return pieces;
}

Value fill_value(Body& out, Value byte, unsigned size) {
  if (size == 16) {
    const auto constant = out.number(byte);
    if (!constant) return out.op(Op::I8x16Splat, {byte});
    Vector bytes;
    bytes.fill(static_cast<std::uint8_t>(*constant));
    return out.v128(bytes);
  }
  const Value low = out.op(Op::I64And, {out.op(Op::I64ExtendI32U, {byte}), out.i64(0xff)});
  return out.op(Op::I64Mul, {low, out.i64(0x0101010101010101)});
}

void expand(Rewriter& rewriter, const Inst& inst, Index position, const std::vector<Inst>& pieces) {
  Body& out = rewriter.out;
  std::vector<Value> values;
  for (Inst load : pieces) {
    if (inst.op == Op::MemoryFill) {
      values.push_back(fill_value(out, rewriter.arg(position, 1), load.size));
      continue;
    }
    load.op = Op::Load;
    load.type = load.size == 16 ? Type::V128 : Type::I64;
    load.memory = static_cast<Index>(inst.source);
    values.push_back(out.add(load, {rewriter.arg(position, 1)}));
  }
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    Inst store = pieces[k];
    store.op = Op::Store;
    store.memory = inst.memory;
    out.add(store, {rewriter.arg(position, 0), values[k]});
  }
}

}  // namespace

void expand_bulk_operations(Module& module, Counts& counts) {
  for_optimized_bodies(module, [&](Index, Body& body) {
    if (!body.contains(Op::MemoryCopy) && !body.contains(Op::MemoryFill)) return;
    Rewriter rewriter(body);
    for (Index i = 0; i < body.size(); ++i) {
      const bool is_bulk = body[i].op == Op::MemoryCopy || body[i].op == Op::MemoryFill;
      const std::uint64_t length = is_bulk ? body.number(body.arg(i, 2)).value_or(0) : 0;
      if (length == 0 || length > kLongest) {
        rewriter.copy(i);
        continue;
      }
      rewriter.stand_in_for(i);
      const bool is_wide = body[i].op == Op::MemoryFill || module.features.has(Feature::Simd);
      expand(rewriter, body[i], i, pieces_of(length, is_wide ? 16 : 8));
      counts.add(body[i].op == Op::MemoryCopy ? "copies expanded" : "fills expanded");
    }
    body = rewriter.finish();
  });
}

}  // namespace smelt::passes
