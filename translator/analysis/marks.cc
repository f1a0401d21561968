// A memory never shrinks, and a value never changes. So once `address + n` is known to be within
// the memory, it is for all the code that this point dominates. An access that did not trap shows
// that, and so does a test against memory.bytes. Marked accesses may vouch for each other, since
// dominance has no cycles.
#include "translator/analysis/marks.h"

#include <algorithm>
#include <tuple>

#include "translator/analysis/addresses.h"
#include "translator/analysis/bounded_loop.h"
#include "translator/analysis/conditions.h"
#include "translator/analysis/ranges.h"

namespace smelt::analysis {
namespace {

using namespace ir;

bool is_marked(const Inst& inst) {
  return has(inst.op, kAccesses) && inst.access != Access::Checked;
}

bool has_narrow_address(const Body& body, Index access) {
  return body[body.arg(access, 0)].type == Type::I32;
}

// A preorder of the dominator tree, in which a block is followed by those that it dominates.
struct Preorder {
  std::vector<Index> number, size;

  explicit Preorder(const std::vector<Block>& blocks)
      : number(blocks.size()), size(blocks.size(), 1) {
    for (std::size_t b = blocks.size(); b-- > 1;) size[blocks[b].dominator] += size[b];
    std::vector<Index> next(blocks.size(), 1);
    for (std::size_t b = 1; b < blocks.size(); ++b) {
      number[b] = next[blocks[b].dominator];
      next[blocks[b].dominator] += size[b];
      next[b] = number[b] + 1;
    }
  }
};

// Checks the reasons Earlier and Tested. What is known of each address is sorted into the order of
// the dominator tree and swept once, so no evidence is too far away to be found.
class Extents {
 public:
  Extents(const Body& body, const Flow& flow, const std::vector<Index>& claims)
      : body_(body), flow_(flow), preorder_(flow.blocks()), is_claimed_(body.size() + 1) {
    for (const Index i : claims) is_claimed_[slot(split_constant(body, body.arg(i, 0)))] = true;
    for (Index i = 0; i < body.size(); ++i) {
      const Inst& inst = body[i];
      if (inst.op == Op::BrIf) add_test(i);
      if (has(inst.op, kAccesses) && has_narrow_address(body, i))
        add(inst.memory, body.arg(i, 0), i, true, inst.offset + inst.size);
    }
    std::ranges::sort(events_, {}, [](const Event& e) {
      return std::tuple(e.address.root, e.address.constant, e.memory, e.order, e.position,
                        e.is_access);
    });
  }

  [[nodiscard]] Index find_unproved() const {
    struct Scope {
      Index end = kNone;  // in the preorder
      std::uint64_t accessed = 0;
      std::uint64_t tested = 0;
    };
    std::vector<Scope> scopes;
    const Event* last = nullptr;
    for (const Event& event : events_) {
      if (last == nullptr || last->address != event.address || last->memory != event.memory)
        scopes.assign(1, {});
      last = &event;
      while (scopes.back().end <= event.order) scopes.pop_back();
      Scope scope = scopes.back();
      if (const Inst& inst = body_[event.position]; event.is_access && is_marked(inst)) {
        if (inst.reason == Reason::Earlier && event.extent > scope.accessed) return event.position;
        if (inst.reason == Reason::Tested && event.extent > scope.tested) return event.position;
      }
      std::uint64_t& known = event.is_access ? scope.accessed : scope.tested;
      known = std::max(known, event.extent);
      scope.end = event.order + preorder_.size[flow_.block_of(event.position)];
      scopes.push_back(scope);
    }
    return kNone;
  }

 private:
  // From `position` on, `address + extent` is within the memory.
  struct Event {
    Displaced address;
    Index memory, order, position;
    bool is_access;
    std::uint64_t extent;
  };

  [[nodiscard]] Index slot(Displaced address) const { return std::min(address.root, body_.size()); }

  void add(Index memory, Value value, Index position, bool is_access, std::uint64_t extent) {
    const Displaced address = split_constant(body_, value);
    if (!is_claimed_[slot(address)]) return;
    const Index order = preorder_.number[flow_.block_of(position)];
    events_.push_back({address, memory, order, position, is_access, extent});
  }

  // A branch that falls through only if `extend_u(address) + n <= memory.bytes`.
  void add_test(Index branch) {
    const Comparison test = condition_of(body_, branch, false);
    if (test.relation != kIfAtMost || test.is_signed || body_[test.right].op != Op::MemoryBytes)
      return;
    const std::optional<Sum> end = as_sum(body_, test.left);
    if (!end || !end->is_displacement() || end->constant > INT64_MAX) return;
    const Value wide = end->terms()[0].value;
    const Block& next = flow_.blocks()[flow_.block_of(branch) + 1];
    if (body_[wide].op != Op::I64ExtendI32U || next.entries != 1) return;
    add(body_[test.right].memory, body_.arg(wide, 0), next.begin, false, end->constant);
  }

  const Body& body_;
  const Flow& flow_;
  Preorder preorder_;
  std::vector<bool> is_claimed_;  // by root, with constants last
  std::vector<Event> events_;
};

}  // namespace

Index find_unproved_mark(const Module& module, Index function, const Flow& flow) {
  const Body& body = module.functions[function].body;
  // Each of these is worked out only if a mark needs it, and the cheaper ranges are tried first.
  std::optional<Ranges> of_expressions;
  std::optional<Ranges> along_paths;
  std::optional<BoundedLoop> bounded;
  const auto is_below_minimum = [&](Index i) {
    if (!of_expressions) of_expressions = Ranges::of_expressions(body);
    if (of_expressions->is_below_minimum(module, i)) return true;
    const auto parameters = static_cast<Index>(module.signature_of(function).params.size());
    if (!along_paths) along_paths = Ranges::along_paths(body, parameters);
    return along_paths->is_below_minimum(module, i);
  };
  const auto is_guarded = [&](Index i) {
    const Loop* loop = flow.loops().around(i);
    if (loop == nullptr || !loop->innermost) return false;
    if (!bounded || &bounded->loop() != loop) bounded.emplace(body, flow, *loop);
    return bounded->keeps_in_bounds(i);
  };

  std::vector<Index> claims;
  for (Index i = 0; i < body.size(); ++i) {
    const Inst& inst = body[i];
    if (!is_marked(inst)) continue;
    if (module.memories[inst.memory].limits.is64 || inst.offset > INT64_MAX) return i;
    if (has_narrow_address(body, i) == (inst.reason == Reason::LoopGuard)) return i;
    switch (inst.reason) {
      case Reason::Minimum:
        if (!is_below_minimum(i)) return i;
        break;
      case Reason::LoopGuard:
        if (!is_guarded(i)) return i;
        break;
      case Reason::Earlier:
      case Reason::Tested: claims.push_back(i);
    }
  }
  return claims.empty() ? kNone : Extents(body, flow, claims).find_unproved();
}

}  // namespace smelt::analysis
