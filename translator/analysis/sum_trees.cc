#include "translator/analysis/sum_trees.h"

namespace smelt::analysis {

using namespace ir;

SumTrees::SumTrees(const Body& body) : body_(body), root_(body.size(), kNone) {
  const std::vector<Index> uses = body.use_counts();
  for (Index i = body.size(); i-- > 0;) {
    if (body[i].op != Op::I64Add) continue;
    if (root_[i] == kNone) root_[i] = i;
    for (const Value operand : body.args(i)) {
      if (body[operand].op == Op::I64Add && uses[operand] == 1) root_[operand] = root_[i];
    }
  }
}

std::vector<Value> SumTrees::terms(Value root) const {
  std::vector<Value> terms;
  std::vector<Value> work = {root};
  while (!work.empty()) {
    const Value value = work.back();
    work.pop_back();
    if (root_[value] == root) {
      work.insert(work.end(), {body_.arg(value, 1), body_.arg(value, 0)});
    } else {
      terms.push_back(value);
    }
  }
  return terms;
}

}  // namespace smelt::analysis
