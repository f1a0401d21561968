// The algebra of addresses. All of it rests on as_sum(), the one place that knows which operations
// are linear. Three views are built on that: a root plus a constant, a sum of many terms, and the
// least and greatest value, which is in ranges.h.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include "translator/ir/module.h"

namespace smelt::analysis {

// ---- One instruction ----

// `constant + factor * value + ...`, modulo 2^32 or 2^64 by the instruction's type. No value is a
// constant.
struct Sum {
  struct Term {
    ir::Value value;
    std::uint64_t factor;
  };

  std::array<Term, 2> storage = {};
  std::size_t count = 0;
  std::uint64_t constant = 0;

  [[nodiscard]] std::span<const Term> terms() const { return {storage.data(), count}; }
  // Whether it is one value plus the constant.
  [[nodiscard]] bool is_displacement() const { return count == 1 && storage[0].factor == 1; }
};

// An integer instruction as a sum of its operands, if it is one.
std::optional<Sum> as_sum(const ir::Body& body, ir::Value value);

// ---- A root and a constant ----

// An i32 as `root + constant`, modulo 2^32. The root is an i32 too, or kNone for a constant.
struct Displaced {
  ir::Value root = ir::kNone;
  std::uint32_t constant = 0;

  bool operator==(const Displaced&) const = default;
};

Displaced split_constant(const ir::Body& body, ir::Value value);

// Where a Load or Store of a 32-bit memory reaches, if it does not trap.
struct Reach {
  ir::Index memory = 0;
  Displaced address;
  std::uint64_t offset = 0;
  std::uint32_t size = 0;

  Reach(const ir::Body& body, ir::Index access);
  bool operator==(const Reach&) const = default;

  [[nodiscard]] bool may_overlap(const Reach& other, const ir::Module& module) const;
  // Whether `other` is sure to be in bounds if this is.
  [[nodiscard]] bool covers(const Reach& other) const {
    return memory == other.memory && address == other.address &&
           other.offset + other.size <= offset + size;
  }
};

// ---- Many terms ----

// An integer that on iteration k of a loop is `terms + constant + stride * k`, modulo 2^32 or 2^64
// by its type. The terms are multiples of values as they are on the first iteration.
struct Linear {
  std::map<ir::Value, std::uint64_t> terms;
  std::uint64_t constant = 0;
  std::uint64_t stride = 0;

  static Linear of(ir::Value value) { return {.terms = {{value, 1}}}; }

  // Adds a multiple of `other`.
  Linear& add(const Linear& other, std::uint64_t factor);

  auto operator<=>(const Linear&) const = default;
};

}  // namespace smelt::analysis
