// Finds the functions that can run, so that the others cost no C.
//
// Code is entered through the initialiser, an export or a reference. A reference comes only from
// ref.func or from an element segment that something loads. A function in a constant table is
// reached only by an indirect call of its own type.
#include <utility>

#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;

class Marker {
 public:
  explicit Marker(Module& module) : module_(module), loaded_(module.elements.size()) {
    for (Index t = 0; t < module.tables.size(); ++t) {
      if (!module.tables[t].constant) continue;
      for (const Index function : *module.tables[t].constant) {
        if (function != kNone)
          candidates_[{t, module.functions[function].type}].push_back(function);
      }
    }
  }

  void run() {
    for (Function& function : module_.functions) function.live = function.referenced = false;
    reach(module_.initializer);
    for (const Export& exported : module_.exports) {
      if (exported.kind == Kind::Func) refer(exported.index);
    }
    while (!work_.empty()) {
      const Body& body = module_.functions[work_.back()].body;
      work_.pop_back();
      for (const Inst& inst : body.code) visit(inst);
    }
  }

 private:
  void reach(Index function) {
    if (!std::exchange(module_.functions[function].live, true)) work_.push_back(function);
  }

  void refer(Index function) {
    module_.functions[function].referenced = true;
    reach(function);
  }

  void visit(const Inst& inst) {
    if (is_direct_call(inst.op)) reach(inst.index);
    if (inst.op == Op::RefFunc) refer(inst.index);
    if (inst.op == Op::Callee) {
      const auto found = candidates_.find({inst.index, inst.imm});
      if (found == candidates_.end()) return;
      for (const Index function : found->second) reach(function);
      candidates_.erase(found);
    }
    if (inst.op == Op::TableInit && !loaded_[inst.imm]) {
      loaded_[inst.imm] = true;
      for (const ConstStep& item : module_.elements[inst.imm].items) {
        if (item.op == Op::RefFunc) refer(static_cast<Index>(item.bits));
      }
    }
  }

  Module& module_;
  std::vector<bool> loaded_;
  std::map<std::pair<Index, std::uint64_t>, std::vector<Index>> candidates_;  // by table and type
  std::vector<Index> work_;
};

}  // namespace

void find_live_functions(Module& module, Counts& counts) {
  Marker(module).run();
  for (Function& function : module.functions) {
    if (function.live || function.body.size() == 0) continue;
    function.body = {};
    counts.add("unreachable functions left out");
  }
}

}  // namespace smelt::passes
