// Which functions call which. It describes the module as it was when it was built.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "translator/ir/module.h"

namespace smelt::analysis {

// Whether a function passes the check of an indirect call that expects the type `signature`.
bool can_be_called_as(const ir::Module& module, ir::Index function, ir::Index signature);

// Which functions an indirect call can reach.
class IndirectCallees {
 public:
  explicit IndirectCallees(const ir::Module& module);

  // For a Callee or an indirect call, each function once. Null if the table can change or the call
  // is through a reference: then it may reach any function that is referred to, in any module.
  // The host's callbacks are not listed.
  const std::vector<ir::Index>* of(const ir::Inst& call);

  // The function that a Callee is sure to find, so that its check cannot fail, or kNone.
  [[nodiscard]] ir::Index certain(const ir::Body& body, ir::Value callee) const;

 private:
  using ByType = std::map<ir::Index, std::vector<ir::Index>>;

  // The topmost supertype. Only types that share one have to be compared.
  [[nodiscard]] ir::Index family_of(ir::Index type) const;

  const ir::Module& module_;
  std::map<std::pair<ir::Index, ir::Index>, ByType> entries_;  // by table and family
  std::map<std::pair<ir::Index, ir::Index>, std::vector<ir::Index>> answers_;  // by table and type
};

class CallGraph {
 public:
  struct Call {
    ir::Index position;
    ir::Index callee;  // kNone for an indirect call
  };

  enum class Use : std::uint8_t {
    Dead,
    Called,
    Referenced,  // exported, or the target of a reference
  };

  explicit CallGraph(const ir::Module& module);

  // In the order of the code, tail calls included.
  [[nodiscard]] std::span<const Call> calls(ir::Index function) const {
    return {calls_.data() + first_call_[function], calls_.data() + first_call_[function + 1]};
  }

  // How each function can be reached from the initialiser and the exports.
  [[nodiscard]] std::vector<Use> uses() const;

  // The functions with code and those that they call, in the order that a depth-first search leaves
  // them. So every cycle of direct calls has a call to a function that is not earlier in the list.
  [[nodiscard]] std::vector<ir::Index> callees_first() const;

  // Adds to `marked` each function that reaches a marked one by direct calls that all `count`.
  void mark_callers(std::vector<bool>& marked,
                    const std::function<bool(ir::Index caller, const Call&)>& counts) const;

 private:
  const ir::Module& module_;
  std::vector<Call> calls_;
  std::vector<ir::Index> mentions_;  // the positions of each RefFunc, Callee and load of elements
  std::vector<std::size_t> first_call_, first_mention_;
};

}  // namespace smelt::analysis
