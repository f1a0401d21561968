// Recovers 64 x 64 -> 128-bit multiplication from code built without wide arithmetic.
//
// A product of two high halves suggests a pair of factors. LongMultiplication then describes what
// is built from their halves, and a sum is replaced only where it proves that some of its terms add
// up to the product's high word for all inputs. A look-alike with one constant changed has no
// proof.
//
// Compilers keep this arithmetic in a routine that returns its result through memory. A small
// function in which a product was found, and which calls nothing, is inlined with its stores: they
// are visible to the guest. Later passes take the result from registers instead of loading it back.
#include <algorithm>
#include <set>

#include "translator/analysis/call_graph.h"
#include "translator/analysis/flow.h"
#include "translator/analysis/sum_trees.h"
#include "translator/ir/rewriter.h"
#include "translator/passes/inliner.h"
#include "translator/passes/long_multiplication.h"
#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;
using namespace analysis;

constexpr std::size_t kMostVisited = 400;  // for each pair of factors
constexpr std::size_t kMostTerms = 32;
constexpr Index kLargestInlined = 48;

using Factors = std::pair<Value, Value>;

struct Replacement {
  Factors factors;
  Op word;                  // I128Low or I128High
  std::vector<Value> plus;  // the sum's other terms
};

std::set<Factors> find_factors(const Body& body) {
  const auto is_high_half = [&](Value value) {
    return body[value].op == Op::I64ShrU && body.number(body.arg(value, 1)) == 32;
  };
  std::set<Factors> pairs;
  for (Index i = 0; i < body.size(); ++i) {
    if (body[i].op != Op::I64Mul || !std::ranges::all_of(body.args(i), is_high_half)) continue;
    const Value a = body.arg(body.arg(i, 0), 0);
    const Value b = body.arg(body.arg(i, 1), 0);
    pairs.emplace(std::min(a, b), std::max(a, b));
  }
  return pairs;
}

class Finder {
 public:
  explicit Finder(const Body& body)
      : body_(body), trees_(body), users_(body.size()), term_counts_(body.size()) {
    for (Index i = 0; i < body.size(); ++i) {
      for (const Value operand : body.args(i)) users_[operand].push_back(i);
      if (body[i].op == Op::I64Add) ++term_counts_[trees_.root_of(i)];
    }
  }

  void examine(Factors factors, std::map<Value, Replacement>& replacements) const {
    LongMultiplication algebra(body_, factors.first, factors.second);
    std::set<Value> work;
    const auto add_users = [&](Value value) {
      const std::size_t count = std::min(users_[value].size(), kMostVisited);
      work.insert(users_[value].begin(),
                  users_[value].begin() + static_cast<std::ptrdiff_t>(count));
    };
    add_users(factors.first);
    add_users(factors.second);

    std::set<Value> sums;
    std::vector<Value> low_words;
    for (std::size_t visited = 0; !work.empty() && visited < kMostVisited; ++visited) {
      const Value value = work.extract(work.begin()).value();
      if (body_[value].op == Op::I64Add) sums.insert(trees_.root_of(value));
      if (is_product(value, factors)) low_words.push_back(value);
      if (!algebra.describe(value)) continue;
      if (algebra.is_low_word(value)) low_words.push_back(value);
      add_users(value);
    }

    bool found = false;
    for (const Value sum : sums) {
      if (term_counts_[sum] > kMostTerms) continue;
      std::vector<Value> ours;
      std::vector<Value> others;
      for (const Value term : trees_.terms(sum))
        (algebra.is_described(term) ? ours : others).push_back(term);
      if (!algebra.is_high_word(ours)) continue;
      found |= replacements.try_emplace(sum, Replacement{factors, Op::I128High, others}).second;
    }
    if (!found) return;
    for (const Value value : low_words)
      replacements.try_emplace(value, Replacement{factors, Op::I128Low, {}});
  }

 private:
  [[nodiscard]] bool is_product(Value value, Factors factors) const {
    if (body_[value].op != Op::I64Mul) return false;
    const Value x = body_.arg(value, 0);
    const Value y = body_.arg(value, 1);
    return Factors(std::min(x, y), std::max(x, y)) == factors;
  }

  const Body& body_;
  SumTrees trees_;
  std::vector<std::vector<Value>> users_;
  std::vector<Index> term_counts_;
};

// Returns how many high words it replaced.
std::uint64_t recover_products(Body& body) {
  const std::set<Factors> candidates = find_factors(body);
  if (candidates.empty()) return 0;
  std::map<Value, Replacement> replacements;
  const Finder finder(body);
  for (const Factors& factors : candidates) finder.examine(factors, replacements);
  if (replacements.empty()) return 0;

  const Flow flow(body);
  Rewriter rewriter(body);
  Body& out = rewriter.out;
  std::map<Factors, std::pair<Index, Value>> products;  // where it was made, and its new value
  std::uint64_t count = 0;
  for (Index i = 0; i < body.size(); ++i) {
    const auto found = replacements.find(i);
    if (found == replacements.end()) {
      rewriter.copy(i);
      continue;
    }
    rewriter.stand_in_for(i);
    const auto& [factors, word, plus] = found->second;
    auto [product, is_new] = products.try_emplace(factors);
    if (is_new || !flow.available(product->second.first, i)) {
      product->second = {i,
                         out.op(Op::I128MulU, {rewriter[factors.first], rewriter[factors.second]})};
    }
    Value value = out.op(word, {product->second.second});
    for (const Value term : plus) value = out.op(Op::I64Add, {value, rewriter[term]});
    rewriter.replace(i, value);
    count += word == Op::I128High ? 1 : 0;
  }
  body = rewriter.finish();
  remove_dead_code(body);
  return count;
}

}  // namespace

void recover_multiplication(Module& module, Counts& counts) {
  std::mutex mutex;
  std::set<Index> routines;
  for_optimized_bodies(module, [&](Index function, Body& body) {
    const std::uint64_t found = recover_products(body);
    if (found == 0) return;
    counts.add("products recovered", found);
    const std::scoped_lock lock(mutex);
    if (body.size() <= kLargestInlined && can_inline(body)) routines.insert(function);
  });
  if (routines.empty()) return;

  const CallGraph graph(module);
  for_each_body(module, [&](Index function, Body& body) {
    std::vector<Index> positions;
    for (const auto [position, callee] : graph.calls(function)) {
      if (body[position].op == Op::Call && routines.contains(callee) && graph.calls(callee).empty())
        positions.push_back(position);
    }
    if (positions.empty() || module.functions[function].tier != Tier::Optimized) return;
    counts.add("calls inlined", positions.size());
    body = inline_calls(module, body, positions);
    simplify_body(module, function, body);
  });
}

}  // namespace smelt::passes
