// Forwards stores to loads, and keeps globals such as the stack pointer out of memory.
//
// Along a path without merges, the pass remembers what places in memory and globals hold. A load of
// exactly a remembered place cannot trap, since the earlier access did not, and gives the same
// value unless something since may have written there. Shared memories are left alone.
//
// A global.set goes if the global already has that value, or if it is set again before anything can
// read it, trap or branch. That removes the stack pointer's round trip from a function that needs
// its frame but calls nothing.
#include <algorithm>
#include <deque>

#include "translator/analysis/aliases.h"
#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

constexpr std::size_t kMostRemembered = 96;
constexpr std::size_t kMostRememberedWithProducts = 256;  // which are parked by the dozen

class Forwarder {
 public:
  Forwarder(const Module& module, const Body& body, Counts& counts)
      : module_(module),
        body_(body),
        aliases_(module, body),
        most_remembered_(body.contains(Op::I128High) ? kMostRememberedWithProducts
                                                     : kMostRemembered),
        counts_(counts),
        rewriter_(body),
        out_(rewriter_.out),
        dead_(body.size()),
        is_covered_(body.size()) {}

  Body run() {
    find_overwritten_sets();
    for (Index i = 0; i < body_.size(); ++i) {
      if (body_[i].access == Access::Covered) is_covered_[body_.arg(i, 0)] = true;
    }
    for (Index i = 0; i < body_.size(); ++i) {
      const Inst& inst = body_[i];
      if (dead_[i]) {
        counts_.add("global.set removed");
      } else if (has(inst.op, kAccesses)) {
        access(i);
      } else if (inst.op == Op::GlobalGet || inst.op == Op::GlobalSet) {
        global(i);
      } else {
        rewriter_.copy(i);
        const bool merges = has(inst.op, kControl) && inst.op != Op::BrIf;
        if (merges || has(inst.op, kCalls)) globals_.clear();
        if (merges || (has(inst.op, kWrites) && inst.op != Op::Set)) contents_.clear();
      }
    }
    return rewriter_.finish();
  }

 private:
  struct Content {
    Reach reach;
    Value value;      // in the new code
    bool needs_mask;  // it was stored, and may have more bits than the place
    bool may_go;      // it is a Safe load, which goes if nothing uses its value
  };

  // Two imports may be the same global, and an exnref global counts references.
  [[nodiscard]] bool is_private(Index global) const {
    return !module_.globals[global].imported && !module_.globals[global].type.is_exception();
  }

  void find_overwritten_sets() {
    std::map<Index, Index> unread;  // the last set of each global
    for (Index i = 0; i < body_.size(); ++i) {
      const Inst& inst = body_[i];
      if (inst.may_trap() || has(inst.op, kControl)) unread.clear();
      if (inst.op == Op::GlobalGet) unread.erase(inst.global);
      if (inst.op != Op::GlobalSet || !is_private(inst.global)) continue;
      const auto [earlier, is_first] = unread.try_emplace(inst.global, i);
      if (!is_first) dead_[std::exchange(earlier->second, i)] = true;
    }
  }

  void global(Index i) {
    const Inst& inst = body_[i];
    const auto known = globals_.find(inst.global);
    if (known != globals_.end() && inst.op == Op::GlobalGet) {
      rewriter_.replace(i, known->second);
      counts_.add("global.get forwarded");
    } else if (known != globals_.end() && same(known->second, rewriter_.arg(i, 0))) {
      counts_.add("global.set removed");
    } else {
      const Value copy = rewriter_.copy(i);
      if (is_private(inst.global))
        globals_[inst.global] = inst.op == Op::GlobalGet ? copy : rewriter_.arg(i, 0);
    }
  }

  [[nodiscard]] bool same(Value a, Value b) const {
    return a == b ||
           (out_[a].type == Type::I32 && split_constant(out_, a) == split_constant(out_, b));
  }

  void access(Index i) {
    const Inst& inst = body_[i];
    const Memory& memory = module_.memories[inst.memory];
    const Value copy = rewriter_.copy(i);
    if (!std::exchange(has_accessed_, true))
      aliases_.rename([&](Value root) { return rewriter_[root]; });
    if (memory.shared || memory.limits.is64) return;
    const Reach reach(out_, copy);
    if (inst.op == Op::Store) {
      std::erase_if(contents_, [&](const Content& content) {
        return aliases_.may_overlap(content.reach, reach);
      });
      const Value stored = out_.arg(copy, 1);
      remember({reach, stored, inst.size < size_of(out_[stored].type), false});
      return;
    }
    const auto found = std::ranges::find_if(contents_, [&](const Content& content) {
      return content.reach == reach && out_[content.value].type == inst.type;
    });
    if (found == contents_.end()) {
      remember({reach, copy, false, inst.access == Access::Safe});
      return;
    }
    // What this load covers needs an access that stays in front of it.
    if (found->may_go && inst.access == Access::Checked && is_covered_[body_.arg(i, 0)]) return;
    out_[copy].access = Access::Safe;  // and now unused
    Value value = found->value;
    if (found->needs_mask) {
      const Value mask = out_.constant(inst.type, (std::uint64_t{1} << (8 * inst.size)) - 1);
      value = out_.op(inst.type == Type::I32 ? Op::I32And : Op::I64And, {value, mask});
    }
    rewriter_.replace(i, value);
    counts_.add("loads forwarded");
  }

  void remember(const Content& content) {
    if (contents_.size() == most_remembered_) contents_.pop_front();
    contents_.push_back(content);
  }

  const Module& module_;
  const Body& body_;
  Aliases aliases_;
  std::size_t most_remembered_;
  bool has_accessed_ = false;
  Counts& counts_;
  Rewriter rewriter_;
  Body& out_;
  std::vector<bool> dead_;
  std::vector<bool> is_covered_;  // whether a value is the address of a Covered access
  std::deque<Content> contents_;
  std::map<Index, Value> globals_;
};

}  // namespace

void forward_stores(Module& module, Counts& counts) {
  for_optimized_bodies(module, [&](Index, Body& body) {
    body = Forwarder(module, body, counts).run();
    remove_dead_code(body);
  });
}

}  // namespace smelt::passes
