// Removes the tests and reads of objects whose answers are known.
//
// An object's type, its length and its immutable fields never change. So what an allocation, a test
// or a read has shown of a value holds wherever that place dominates. The C compiler cannot know
// this, since to it any store or call may change them. Once all checks of an array use one length,
// it removes those that a loop's bounds or an earlier check imply.
#include <algorithm>
#include <map>

#include "translator/analysis/flow.h"
#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

constexpr std::size_t kMostRemembered = 8;  // of one value, which keeps the pass linear

template <typename Item>
void remember(std::vector<Item>& items, Item item) {
  if (items.size() == kMostRemembered) items.erase(items.begin() + 1);
  items.push_back(item);
}

class Prover {
 public:
  Prover(const Module& module, const Body& body, Counts& counts)
      : module_(module),
        body_(body),
        counts_(counts),
        flow_(body),
        rewriter_(body),
        out_(rewriter_.out) {}

  Body run() {
    for (at_ = 0; at_ < body_.size(); ++at_) {
      rewriter_.stand_in_for(at_);
      if (body_[at_].op == Op::Require && out_.number(operand(0)).value_or(0) != 0) {
        counts_.add("checks removed");
      } else if (const Value known = answer(); known != kNone) {
        rewriter_.replace(at_, known);
      } else {
        learn(rewriter_.copy(at_));
      }
    }
    return rewriter_.finish();
  }

 private:
  // Positions are in the old code, and values in the new.
  struct Fact {
    Index position;
    ValueType type;
    bool is_exact;
  };
  struct Read {
    Index position;
    Value value;
  };
  using Place = std::pair<Value, std::uint64_t>;  // an object, and a field or kLength
  static constexpr std::uint64_t kLength = UINT64_MAX;

  [[nodiscard]] Value operand(Index position) const { return rewriter_.arg(at_, position); }

  static ValueType target_of(const Inst& test) {
    return ValueType::reference(test.cast.heap, test.cast.null_passes, test.object);
  }

  template <typename Predicate>
  [[nodiscard]] bool any_fact(Value value, const Predicate& says) const {
    const auto found = facts_.find(value);
    return found != facts_.end() && std::ranges::any_of(found->second, [&](const Fact& fact) {
             return says(fact) && (fact.position == at_ || flow_.dominates(fact.position, at_));
           });
  }

  [[nodiscard]] Value earlier_read(const Place& place) const {
    const auto found = reads_.find(place);
    if (found == reads_.end()) return kNone;
    const auto read = std::ranges::find_if(found->second, [&](const Read& it) {
      // The type differs behind a cast that cannot succeed.
      return out_[it.value].type == body_[at_].type && flow_.available(it.position, at_);
    });
    if (read == found->second.end()) return kNone;
    counts_.add("reads reused");
    return read->value;
  }

  // A value that is the same as the instruction's, or kNone.
  Value answer() {
    const Inst& inst = body_[at_];
    switch (inst.op) {
      case Op::ArrayLen: return earlier_read({operand(0), kLength});
      case Op::StructGet:
        return module_.field_of(inst).is_mutable ? kNone : earlier_read({operand(0), inst.field});
      case Op::RefIsNull:
        return any_fact(operand(0), [](const Fact& it) { return !it.type.nullable; }) ? out_.i32(0)
                                                                                      : kNone;
      case Op::RefTest: return answer_test(target_of(inst));
      case Op::I32Eqz: {
        const auto number = out_.number(operand(0));
        return number ? out_.i32(*number == 0 ? 1 : 0) : kNone;
      }
      case Op::I32LtU: {
        const auto left = out_.number(operand(0));
        const auto right = out_.number(operand(1));
        return left && right ? out_.i32(*left < *right ? 1 : 0) : kNone;
      }
      default: return kNone;
    }
  }

  Value answer_test(ValueType target) {
    const auto passes = [&](const Fact& it) { return module_.types.matches(it.type, target); };
    if (any_fact(operand(0), passes)) return out_.i32(1);
    return any_fact(operand(0), [](const Fact& it) { return it.is_exact; }) ? out_.i32(0) : kNone;
  }

  // `condition` has this truth from `position` on.
  void learn_from(Value condition, bool holds, Index position) {
    for (; out_[condition].op == Op::I32Eqz; holds = !holds) condition = out_.arg(condition, 0);
    if (out_[condition].op == Op::RefTest && holds)
      remember(facts_[out_.arg(condition, 0)], {position, target_of(out_[condition]), false});
  }

  void learn_from_branch(const Inst& branch) {
    if (!has(body_[at_ + 1].op, kControl)) learn_from(operand(0), false, at_ + 1);
    const Index target = flow_.position_of(branch.label);
    if (target > at_ && flow_.blocks()[flow_.block_of(target)].entries == 1 && target != at_ + 1)
      learn_from(operand(0), true, target);
  }

  void learn(Value made) {
    const Inst& inst = body_[at_];
    switch (inst.op) {
      case Op::Require: return learn_from(operand(0), true, at_);
      case Op::BrIf: return learn_from_branch(inst);
      case Op::ArrayLen: return remember(reads_[{operand(0), kLength}], {at_, made});
      case Op::StructGet:
        if (!module_.field_of(inst).is_mutable)
          remember(reads_[{operand(0), inst.field}], {at_, made});
        return;
      case Op::StructSet:
        if (!module_.field_of(inst).is_mutable && module_.field_of(inst).packed_size == 0)
          remember(reads_[{operand(0), inst.field}], {at_, operand(1)});
        return;
      case Op::RefI31:
        return remember(facts_[made], {at_, ValueType::reference(Heap::I31, false), true});
      case Op::ArrayAllocate:
      case Op::ArrayNew:
        remember(reads_[{made, kLength}], {at_, out_.args(made).back()});
        [[fallthrough]];
      case Op::StructNew:
      case Op::StructNewDefault:
        return remember(facts_[made],
                        {at_, ValueType::reference(Heap::Defined, false, inst.object), true});
      default: return;
    }
  }

  const Module& module_;
  const Body& body_;
  Counts& counts_;
  Flow flow_;
  Rewriter rewriter_;
  Body& out_;
  Index at_ = 0;
  std::map<Value, std::vector<Fact>> facts_;
  std::map<Place, std::vector<Read>> reads_;
};

}  // namespace

void prove_casts(Module& module, Counts& counts) {
  if (!module.uses_gc()) return;
  for_optimized_bodies(module, [&](Index, Body& body) {
    body = Prover(module, body, counts).run();
    remove_dead_code(body);
  });
}

}  // namespace smelt::passes
