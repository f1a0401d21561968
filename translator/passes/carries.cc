// Recovers 128-bit additions from pairs of 64-bit ones with a carry between them.
//
// If s = x + y modulo 2^64, then `s < x`, unsigned, is the carry c. For any hx and hy,
//
//   (x, hx) + (y, hy) = (s, hx + hy + c)
//
// as 128-bit numbers. So in a sum that has c among its terms, c and any two others can be traded
// for the high word of one 128-bit addition, whose low word replaces s. The two are chosen to be
// the high words that belong with x and y, where there are such. Failing that, each is some other
// term that can be had by the time of s, or zero.
#include <algorithm>

#include "translator/analysis/aliases.h"
#include "translator/analysis/sum_trees.h"
#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

constexpr std::size_t kMostTerms = 256;
constexpr Index kFurthestLift = 256;

// The addition whose carry a term is, or kNone.
Value carried_sum(const Body& body, Value term) {
  if (body[term].op != Op::I64ExtendI32U) return kNone;
  const Value test = body.arg(term, 0);
  if (body[test].op != Op::I64LtU && body[test].op != Op::I64GtU) return kNone;
  const Index lesser = body[test].op == Op::I64LtU ? 0 : 1;
  const Value sum = body.arg(test, lesser);
  const Value addend = body.arg(test, 1 - lesser);
  if (body[sum].op != Op::I64Add) return kNone;
  return body.arg(sum, 0) == addend || body.arg(sum, 1) == addend ? sum : kNone;
}

// A wide value is named by an old one: an i128, or a low addition that is to become 128 bits wide.
class Widener {
 public:
  Widener(const Module& module, const Body& body) : aliases_(module, body), body_(body) {
    const SumTrees trees(body);
    for (Index i = 0; i < body.size(); ++i) {
      if (trees.is_root(i)) plan(i, trees.terms(i));
    }
  }

  [[nodiscard]] std::size_t count() const { return operands_.size(); }

  Body rewrite() const {
    Rewriter rewriter(body_);
    Body& out = rewriter.out;
    std::map<Value, Value> widened;
    const auto wide = [&](Value name) {
      return body_[name].type == Type::I128 ? rewriter[name] : widened.at(name);
    };
    // A term that comes later is lifted, with its constants.
    const auto high_word = [&](Value term) {
      if (term == kNone) return out.i64(0);
      if (rewriter[term] != kNone) return rewriter[term];
      for (const Value operand : body_.args(term)) {
        if (rewriter[operand] == kNone) rewriter.copy(operand);
      }
      return rewriter.copy(term);
    };

    for (Index i = 0; i < body_.size(); ++i) {
      rewriter.stand_in_for(i);
      if (const auto low = operands_.find(i); low != operands_.end()) {
        const auto operand = [&](Index k) {
          const auto [name, high] = low->second[k];
          if (name != kNone) return wide(name);
          return out.op(Op::I128Make, {rewriter.arg(i, k), high_word(high)});
        };
        widened[i] = out.op(Op::I128Add, {operand(0), operand(1)});
        rewriter.replace(i, out.op(Op::I128Low, {widened[i]}));
      } else if (const auto high = high_sums_.find(i); high != high_sums_.end()) {
        Value sum = kNone;
        const auto add = [&](Value term) {
          sum = sum == kNone ? term : out.op(Op::I64Add, {sum, term});
        };
        for (const Value name : high->second.high_words) add(out.op(Op::I128High, {wide(name)}));
        for (const Value term : high->second.others) add(rewriter[term]);
        rewriter.replace(i, sum);
      } else if (rewriter[i] == kNone) {
        rewriter.copy(i);
      }
    }
    return rewriter.finish();
  }

 private:
  // Of a widened addition: a wide value, or else the old operand with a high word or with zero.
  struct Operand {
    Value name = kNone;
    Value high = kNone;
  };
  struct HighSum {
    std::vector<Value> high_words;  // of these wide values
    std::vector<Value> others;
  };

  void plan(Value root, const std::vector<Value>& terms) {
    if (terms.size() > kMostTerms) return;
    HighSum sum;
    std::map<Value, Value> carries;  // by their additions, in the order of the code
    for (const Value term : terms) {
      const Value low = carried_sum(body_, term);
      if (low != kNone && !operands_.contains(low) && carries.emplace(low, term).second) continue;
      if (body_[term].op == Op::I128High) {
        sum.high_words.push_back(body_.arg(term, 0));
      } else {
        sum.others.push_back(term);
      }
    }
    // Without high words there is only a carry flag to recover, which the C compiler can do.
    if (carries.empty() || (sum.high_words.empty() && sum.others.size() < 2)) return;

    for (const auto& [low, carry] : carries) {
      for (const Index k : {0U, 1U}) {
        const Value operand = body_.arg(low, k);
        const Value name = body_[operand].op == Op::I128Low ? body_.arg(operand, 0) : operand;
        const auto partner = std::ranges::find(sum.high_words, name);
        if (partner == sum.high_words.end()) {
          operands_[low][k].high = take_term(sum.others, low, operand);
        } else {
          operands_[low][k].name = name;
          sum.high_words.erase(partner);
        }
      }
      sum.high_words.push_back(low);
    }
    high_sums_[root] = std::move(sum);
  }

  // Any choice is right. A loaded word is likely to belong with another, and a computed one too.
  Value take_term(std::vector<Value>& terms, Value low, Value operand) const {
    const auto found = std::ranges::find_if(terms, [&](Value term) {
      return (body_[term].op == Op::Load) == (body_[operand].op == Op::Load) &&
             can_be_had(term, low);
    });
    if (found == terms.end()) return kNone;
    const Value term = *found;
    terms.erase(found);
    return term;
  }

  // Both dominate the sum, so the earlier dominates the other. A later shift or Safe load gives the
  // same at `low` if its operands are known by then, and nothing between branches or overwrites it.
  [[nodiscard]] bool can_be_had(Value term, Value low) const {
    if (term < low) return true;
    const bool is_load = body_[term].op == Op::Load && body_[term].access == Access::Safe;
    if ((!is_load && body_[term].op != Op::I64ShrU) || term - low > kFurthestLift) return false;
    const auto is_known = [&](Value value) { return value < low || body_[value].op == Op::Const; };
    if (!std::ranges::all_of(body_.args(term), is_known)) return false;
    for (Index i = low; i < term; ++i) {
      const Op op = body_[i].op;
      if (has(op, kControl)) return false;
      if (!is_load || !has(op, kWrites) || op == Op::Set) continue;
      if (op != Op::Store || aliases_.may_overlap(Reach(body_, i), Reach(body_, term)))
        return false;
    }
    return true;
  }

  Aliases aliases_;
  const Body& body_;
  std::map<Value, std::array<Operand, 2>> operands_;  // of each widened addition
  std::map<Value, HighSum> high_sums_;
};

}  // namespace

void recover_carries(Module& module, Counts& counts) {
  for_optimized_bodies(module, [&](Index, Body& body) {
    if (!body.contains(Op::I128High)) return;
    const Widener widener(module, body);
    if (widener.count() == 0) return;
    counts.add("additions widened", widener.count());
    body = widener.rewrite();
    remove_dead_code(body);
  });
}

}  // namespace smelt::passes
