// Compares smelt's verdict on binary modules with wabt's and V8's.
//
// Each seed gives a family: a module from a generator or from the project's scripts, and mutants of
// it. A valid mutant may become the parent of the next ones, so that changes add up.
//
// A disagreement passes only if it is of a kind in kinds.cc, and another validator sides with
// smelt: the other judge, or else wasm-tools. So a judge's known fault cannot hide one of smelt's
// in the same module.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "support/file.h"
#include "tests/verdicts/generators.h"
#include "tests/verdicts/kinds.h"
#include "tests/verdicts/mutate.h"
#include "tests/verdicts/run.h"
#include "translator/analysis/verify.h"
#include "translator/read/binary.h"
#include "translator/read/text.h"

namespace smelt::verdicts {
namespace {

using Answer = Verdict::Answer;

// Of a family's first module. Binaryen's have much that is always the same.
constexpr std::size_t kMostBytes = 600;
constexpr std::size_t kMostFromBinaryen = 1300;
// V8 never forgets a type, and stops when it knows too many.
constexpr std::uint64_t kModulesPerNode = 100'000;

struct Case {
  std::string bytes;
  bool uses_gc = false;  // known only if smelt accepts it
  ErrorClass refusal = ErrorClass::Internal;
  Verdict smelt, wabt, v8;
};

Case decide(std::string bytes) {
  Case it = {std::move(bytes)};
  // Unlike a string, this has no spare bytes at its end for a wrong read to go unseen in.
  const std::vector<char> exact(it.bytes.begin(), it.bytes.end());
  Run::watch(it.bytes);
  try {
    const ir::Module module = read::decode({exact.data(), exact.size()});
    it.uses_gc = module.features.has(ir::Feature::Gc);
    for (ir::Index i = 0; i < module.functions.size(); ++i) {
      if (!module.functions[i].imported) analysis::verify(module, i);
    }
    it.smelt = {Answer::Accepts};
  } catch (const std::exception& error) {
    it.refusal = class_of(error);
    it.smelt = {it.refusal == ErrorClass::Internal ? Answer::Dies : Answer::Refuses, error.what()};
  }
  Run::watch({});
  return it;
}

std::string describe(const Verdict& verdict) {
  switch (verdict.answer) {
    case Answer::NotAsked: return "was not asked";
    case Answer::Accepts: return "accepts it";
    case Answer::Refuses: return "refuses it: " + verdict.reason;
    case Answer::Dies: break;
  }
  return "fails: " + verdict.reason;
}

class Comparison {
 public:
  explicit Comparison(Run& run) : run_(run) {}

  void run() {
    for (seed_ = run_.options.seed; total_ < run_.options.binaries; ++seed_) {
      std::vector<Case> family =
          breed(std::min(run_.options.family, run_.options.binaries - total_));
      ask_judges(family);
      for (const Case& it : family) settle(it);
      if ((total_ + family.size()) / kModulesPerNode != total_ / kModulesPerNode) v8_.stop();
      total_ += family.size();
    }
    report();
  }

 private:
  [[nodiscard]] std::string from_scripts(Random& random) const {
    try {
      return read::assemble(join(random.among(run_.scripts)));
    } catch (const ModuleError&) {
      return "";
    }
  }

  std::string first_module(Random& random) {
    constexpr int kAttempts = 100;
    const int share = random.below(100);
    const char* source = share < 70 ? "wasm-tools smith" : share < 80 ? "wasm-opt -ttf" : "scripts";
    for (int i = 0; i < kAttempts; ++i) {
      std::string bytes = share < 70   ? from_smith(random, run_.scratch)
                          : share < 80 ? from_binaryen(random, run_.scratch)
                                       : from_scripts(random);
      if (bytes.empty() || bytes.size() > (share / 10 == 7 ? kMostFromBinaryen : kMostBytes))
        continue;
      ++counts_[fmt::format("families from {}", source)];
      return bytes;
    }
    throw std::runtime_error(fmt::format("{} gave no module in {} attempts", source, kAttempts));
  }

  // No two in a family are the same.
  std::vector<Case> breed(std::size_t size) {
    Random random(seed_);
    std::vector<Case> family;
    family.reserve(size);
    const Case& first = family.emplace_back(decide(first_module(random)));
    if (!first.smelt.accepts() && first.refusal != ErrorClass::Invalid) return family;
    const std::string other = from_scripts(random);
    const Tokens donor =
        split(!other.empty() && decide(other).smelt.accepts() ? other : first.bytes);
    const Tokens original = split(first.bytes);
    Tokens parent = original;
    Tokens child;
    std::unordered_set<std::string_view> seen = {first.bytes};
    while (family.size() < size) {
      if (parent.size() > original.size() + 400 || random.one_in(100)) parent = original;
      child = parent;
      do {
        mutate(child, donor, first.uses_gc, random);
      } while (random.one_in(6));
      std::string bytes = join(child);
      const bool is_damaged = random.one_in(20);
      if (is_damaged) damage(bytes, random);
      if (seen.contains(bytes)) continue;
      const Case& it = family.emplace_back(decide(std::move(bytes)));
      seen.insert(it.bytes);
      if (it.smelt.accepts() && it.uses_gc == first.uses_gc && !is_damaged && random.one_in(8))
        parent.swap(child);
    }
    return family;
  }

  void ask_judges(std::vector<Case>& family) {
    std::vector<Question> questions;
    for (Case& it : family) {
      if (!it.uses_gc && !family[0].uses_gc) questions.push_back({it.bytes, true, &it.wabt});
    }
    wabt_.ask(questions);
    questions.clear();
    questions.reserve(family.size());
    for (Case& it : family)
      questions.push_back({it.bytes, it.smelt.accepts() || it.wabt.accepts(), &it.v8});
    v8_.ask(questions);
  }

  void settle(const Case& it) {
    ++counts_[it.smelt.accepts() ? (it.uses_gc ? "accepted, with GC" : "accepted, without GC")
                                 : fmt::format("refused as {}", name_of(it.refusal))];
    if (it.wabt.answer != Answer::NotAsked) ++counts_["judged by wabt as well as V8"];
    if (it.smelt.answer != Answer::Dies && is_explained(it)) {
      ++run_.passed;
      return;
    }
    run_.fail(seed_, it.bytes,
              fmt::format("\n  smelt {}\n  wabt {}\n  V8 {}\n  wasm-tools {}", describe(it.smelt),
                          describe(it.wabt), describe(it.v8), describe(run_.arbitrate(it.bytes))));
  }

  bool is_explained(const Case& it) {
    const std::pair<Who, const Verdict*> judges[] = {{Who::Wabt, &it.wabt}, {Who::V8, &it.v8}};
    std::vector<const Kind*> found;
    for (const auto& [who, verdict] : judges) {
      if (verdict->answer == Answer::NotAsked || verdict->answer == it.smelt.answer) continue;
      found.push_back(find_kind(who, verdict->answer,
                                verdict->refuses() ? verdict->reason : it.smelt.reason, it.bytes));
      if (found.back() == nullptr) return false;
    }
    // A refusal that is one of the judge's known faults is no support.
    const auto sides_with_smelt = [&](const auto& judge) {
      const auto& [who, verdict] = judge;
      return verdict->answer == it.smelt.answer &&
             (verdict->accepts() ||
              find_kind(who, Answer::Refuses, verdict->reason, it.bytes) == nullptr);
    };
    if (!found.empty() && !std::ranges::any_of(judges, sides_with_smelt)) {
      if (run_.arbitrate(it.bytes).answer != it.smelt.answer) return false;
      ++counts_["settled by wasm-tools"];
    }
    for (const Kind* kind : found) ++disagreements_[kind];
    return true;
  }

  void report() {
    fmt::print("{:>8} binary modules\n", total_);
    for (const auto& [what, count] : counts_) fmt::print("{:>8} {}\n", count, what);
    fmt::print("Disagreements:\n");
    for (const Kind& kind : kinds())
      fmt::print("{:>8} {}\n", disagreements_[&kind], kind.explanation);
  }

  Run& run_;
  Judge wabt_{{own_executable().replace_filename("wabt_judge")}};
  Judge v8_{{"node", "--single-threaded", "--wasm-allow-mixed-eh-for-testing",
             SMELT_SOURCE_DIR "/tests/verdicts/v8_judge.mjs"}};
  std::uint64_t seed_ = 0;
  std::uint64_t total_ = 0;
  std::map<std::string, std::uint64_t> counts_;
  std::map<const Kind*, std::uint64_t> disagreements_;
};

}  // namespace

void run_binaries(Run& run) { Comparison(run).run(); }

}  // namespace smelt::verdicts
