#include "translator/analysis/call_graph.h"

#include <algorithm>
#include <set>

namespace smelt::analysis {

using namespace ir;

bool can_be_called_as(const Module& module, Index function, Index signature) {
  return module.types.is_subtype(module.functions[function].type, signature);
}

// ---- Indirect calls ----

IndirectCallees::IndirectCallees(const Module& module) : module_(module) {
  for (Index t = 0; t < module.tables.size(); ++t) {
    if (!module.tables[t].constant) continue;
    std::vector<Index> functions = *module.tables[t].constant;
    std::ranges::sort(functions);
    functions.erase(std::ranges::unique(functions).begin(), functions.end());
    ByType by_type;
    for (const Index function : functions) {
      if (function != kNone) by_type[module.functions[function].type].push_back(function);
    }
    for (auto& [type, group] : by_type) entries_[{t, family_of(type)}][type] = std::move(group);
  }
}

Index IndirectCallees::family_of(Index type) const {
  while (module_.types[type].supertype != kNone) type = module_.types[type].supertype;
  return type;
}

const std::vector<Index>* IndirectCallees::of(const Inst& call) {
  if (call.table == kNone || !module_.tables[call.table].constant) return nullptr;
  const Index table = call.table;
  const auto signature = static_cast<Index>(call.signature);
  const auto [answer, is_new] = answers_.try_emplace({table, signature});
  std::vector<Index>& functions = answer->second;
  if (!is_new) return &functions;
  for (const auto& [type, group] : entries_[{table, family_of(signature)}]) {
    if (can_be_called_as(module_, group[0], signature))
      functions.insert(functions.end(), group.begin(), group.end());
  }
  return &functions;
}

Index IndirectCallees::certain(const Body& body, Value callee) const {
  const Inst& inst = body[callee];
  if (inst.table == kNone) return kNone;
  const auto& functions = module_.tables[inst.table].constant;
  const auto element = body.number(body.arg(callee, 0));
  if (!functions || !element || *element >= functions->size()) return kNone;
  const Index function = (*functions)[*element];
  const auto signature = static_cast<Index>(inst.signature);
  return function != kNone && can_be_called_as(module_, function, signature) ? function : kNone;
}

// ---- The graph ----

CallGraph::CallGraph(const Module& module) : module_(module), first_call_(1), first_mention_(1) {
  for (const Function& function : module.functions) {
    const Body& body = function.body;
    for (Index i = 0; i < body.size(); ++i) {
      const Op op = body[i].op;
      if (has(op, kCalls)) calls_.push_back({i, is_direct_call(op) ? body[i].function : kNone});
      const bool loads = op == Op::TableInit || op == Op::ArrayNewElem || op == Op::ArrayInitElem;
      if (op == Op::RefFunc || op == Op::Callee || loads) mentions_.push_back(i);
    }
    first_call_.push_back(calls_.size());
    first_mention_.push_back(mentions_.size());
  }
}

// A reference comes only from an export, from ref.func or from an element segment that something
// loads. A function in a constant table is reached only by an indirect call that it can answer.
std::vector<CallGraph::Use> CallGraph::uses() const {
  std::vector<Use> uses(module_.functions.size(), Use::Dead);
  std::vector<Index> work;
  const auto reach = [&](Index function, Use use) {
    if (uses[function] == Use::Dead) work.push_back(function);
    uses[function] = std::max(uses[function], use);
  };
  IndirectCallees indirect(module_);
  std::set<const std::vector<Index>*> called;
  std::vector<bool> loaded(module_.elements.size());
  const auto mention = [&](const Inst& inst) {
    if (inst.op == Op::RefFunc) {
      reach(inst.function, Use::Referenced);
    } else if (inst.op == Op::Callee) {
      const std::vector<Index>* functions = indirect.of(inst);
      if (functions == nullptr || !called.insert(functions).second) return;
      for (const Index function : *functions) reach(function, Use::Called);
    } else if (!loaded[inst.segment]) {
      loaded[inst.segment] = true;
      for (const ConstStep& item : module_.elements[inst.segment].items) {
        if (item.op == Op::RefFunc) reach(static_cast<Index>(item.bits), Use::Referenced);
      }
    }
  };

  reach(module_.initializer, Use::Called);
  for (const Export& exported : module_.exports) {
    if (exported.kind == Kind::Func) reach(exported.index, Use::Referenced);
  }
  for (const auto& [type, caller] : module_.pointer_callers) reach(caller, Use::Referenced);
  while (!work.empty()) {
    const Index function = work.back();
    work.pop_back();
    for (const Call& call : calls(function)) {
      if (call.callee != kNone) reach(call.callee, Use::Called);
    }
    for (std::size_t k = first_mention_[function]; k < first_mention_[function + 1]; ++k)
      mention(module_.functions[function].body[mentions_[k]]);
  }
  return uses;
}

std::vector<Index> CallGraph::callees_first() const {
  std::vector<Index> order;
  std::vector<bool> seen(module_.functions.size());
  std::vector<std::pair<Index, std::size_t>> path;  // a function, and the next of its calls
  const auto enter = [&](Index function) {
    if (function == kNone || seen[function]) return;
    seen[function] = true;
    path.emplace_back(function, first_call_[function]);
  };
  for (Index root = 0; root < module_.functions.size(); ++root) {
    if (module_.functions[root].body.size() != 0) enter(root);
    while (!path.empty()) {
      auto& [function, next] = path.back();
      if (next < first_call_[function + 1]) {
        enter(calls_[next++].callee);
      } else {
        order.push_back(function);
        path.pop_back();
      }
    }
  }
  return order;
}

void CallGraph::mark_callers(std::vector<bool>& marked,
                             const std::function<bool(Index, const Call&)>& counts) const {
  std::vector<std::vector<Index>> callers(module_.functions.size());
  std::vector<Index> work;
  for (Index f = 0; f < module_.functions.size(); ++f) {
    if (marked[f]) work.push_back(f);
    for (const Call& call : calls(f)) {
      if (call.callee != kNone && counts(f, call)) callers[call.callee].push_back(f);
    }
  }
  while (!work.empty()) {
    const Index function = work.back();
    work.pop_back();
    for (const Index caller : callers[function]) {
      if (!marked[caller]) work.push_back(caller);
      marked[caller] = true;
    }
  }
}

}  // namespace smelt::analysis
