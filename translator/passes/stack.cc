// Places the checks that make stack exhaustion a trap.
//
// The stack can only grow without bound through a cycle of calls. Each cycle has an indirect call,
// a call into the instance from outside, or a back edge of a depth-first search of the call graph.
// Entries check for themselves; a function with one of the other two gets a check at its start.
//
// The runtime keeps a reserve below the limit, so a check need not know what lies ahead as long as
// that is little. Each function's frame is estimated as if all its values were spilled at once, and
// added to its deepest callee's, which the compiler may inline. Where that passes kSmallStack, the
// function is never inlined, and every call to it first checks for the whole amount.
//
// No C compiler promises a frame's size. If one passes the estimate and the reserve, the frame is
// probed page by page as it grows, and the fault handler turns the stack's end into the same trap.
#include <algorithm>

#include "translator/ir/rewriter.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;

constexpr std::uint64_t kSmallStack = 32U << 10;
constexpr std::uint64_t kFrameOverhead = 128;

// A vector may need as much padding again.
std::uint64_t slot(Type type) {
  if (type == Type::None || type == Type::Tuple) return 0;
  return size_of(type) > 8 ? 24 : 8;
}

std::uint64_t slots(const std::vector<ValueType>& types) {
  std::uint64_t bytes = 0;
  for (const ValueType& type : types) bytes += slot(type.type);
  return bytes;
}

// What the helpers around a call or an entry take, which copy all its values a few times.
std::uint64_t wrappers(const Signature& signature) {
  return 3 * (slots(signature.params) + slots(signature.results));
}

// Several results are a struct, and a vector constant is a literal. Each is an object of its own
// wherever it is written. Without optimisation so is a variable's value, and what a store is given.
std::uint64_t estimate_frame(const Module& module, const Function& function) {
  const Body& body = function.body;
  const Signature& own = module.types[function.type];
  const std::uint64_t own_results = slots(own.results);
  std::uint64_t bytes = kFrameOverhead;
  std::uint64_t helpers = wrappers(own);
  for (const Type type : body.variables) bytes += slot(type);
  for (Index i = 0; i < body.size(); ++i) {
    const Inst& inst = body[i];
    if (inst.op != Op::Const && inst.op != Op::Get) bytes += slot(inst.type);
    for (const Value operand : body.args(i)) {
      const Inst& source = body[operand];
      if (source.op == Op::Const && source.type == Type::V128) bytes += slot(Type::V128);
      if (function.is_unoptimized() && (source.op == Op::Get || inst.op == Op::Store))
        bytes += slot(source.type);
    }
    if (inst.op == Op::Return || inst.op == Op::Unwind) bytes += own_results;
    if (!has(inst.op, kCalls)) continue;
    const Signature& callee =
        is_direct_call(inst.op) ? module.signature_of(inst.index) : module.types[inst.imm];
    bytes += slots(callee.params) + slots(callee.results);
    if (has(inst.op, kEnds)) bytes += 2 * own_results;
    helpers = std::max(helpers, wrappers(callee));
  }
  return bytes + helpers;
}

class Search {
 public:
  explicit Search(Module& module)
      : module_(module), state_(module.functions.size()), below_(module.functions.size()) {}

  void from(Index root, Counts& counts) {
    if (state_[root] != State::New) return;
    enter(root);
    while (!path_.empty()) {
      Frame& frame = path_.back();
      Body& body = module_.functions[frame.function].body;
      if (frame.position == body.size()) {
        leave(counts);
        continue;
      }
      Inst& inst = body[frame.position];
      const bool direct = is_direct_call(inst.op);
      if (direct && state_[inst.index] == State::New) {
        enter(inst.index);  // and comes back to this call afterwards
        continue;
      }
      if (direct && state_[inst.index] == State::Open) inst.imm = 1;
      if (direct) frame.deepest = std::max(frame.deepest, below_[inst.index]);
      frame.needs_check |= has(inst.op, kCalls) && (!direct || inst.imm != 0);
      ++frame.position;
    }
  }

 private:
  enum class State : std::uint8_t { New, Open, Done };

  struct Frame {
    Index function;
    Index position = 0;
    std::uint64_t deepest = 0;
    bool needs_check = false;
  };

  void enter(Index function) {
    state_[function] = State::Open;
    path_.push_back({function});
  }

  void leave(Counts& counts) {
    const Frame frame = path_.back();
    path_.pop_back();
    state_[frame.function] = State::Done;
    Function& function = module_.functions[frame.function];
    const std::uint64_t bytes = estimate_frame(module_, function) + frame.deepest;
    if (bytes > kSmallStack) {
      function.large_frame = bytes;
      counts.add("large frames");
    } else {
      below_[frame.function] = bytes;
    }
    if (!frame.needs_check) return;
    Rewriter rewriter(function.body);
    rewriter.out.op(Op::CheckStack);
    for (Index i = 0; i < function.body.size(); ++i) rewriter.copy(i);
    function.body = rewriter.finish();
    counts.add("functions that check the stack");
  }

  Module& module_;
  std::vector<State> state_;
  std::vector<std::uint64_t> below_;  // the stack that a call uses before the next check
  std::vector<Frame> path_;
};

}  // namespace

void check_stack(Module& module, Counts& counts) {
  Search search(module);
  for_each_body(module, [&](Index function, Body&) { search.from(function, counts); });
}

}  // namespace smelt::passes
