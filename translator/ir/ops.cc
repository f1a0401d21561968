#include "translator/ir/ops.h"

#include <algorithm>
#include <iterator>

namespace smelt::ir {
namespace {

constexpr OpInfo kOps[] = {
#define OP(name, ...) {__VA_ARGS__},
#include "translator/ir/ops.def"
};
static_assert(std::size(kOps) <= 1U << 10, "Inst::op has ten bits");

}  // namespace

constinit const OpInfo* const kOpTable = kOps;

Type type_of_letter(char letter) {
  switch (letter) {
    case 'i': return Type::I32;
    case 'I': return Type::I64;
    case 'f': return Type::F32;
    case 'F': return Type::F64;
    case 'v': return Type::V128;
    case 'r': return Type::Ref;
    case 'e': return Type::Exn;
    case 'w': return Type::I128;
    case 'V': return Type::V256;
    default: return Type::None;
  }
}

unsigned OpInfo::lane_count() const {
  if ((flags & kI8Lanes) != 0) return 16;
  if ((flags & kI16Lanes) != 0) return 8;
  return (flags & kI32Lanes) != 0 ? 4 : 2;
}

Type OpInfo::operand(std::size_t position) const { return type_of_letter(signature[position]); }

Type OpInfo::result() const { return type_of_letter(signature.back()); }

bool OpInfo::involves(Type type) const {
  return std::ranges::any_of(signature, [&](char c) { return type_of_letter(c) == type; });
}

}  // namespace smelt::ir
