// The analyses and the inliner. Ranges and inlined code are compared with what a small interpreter
// of the IR sees when it runs random functions.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <random>

#include "tests/translator/translate.h"
#include "translator/analysis/call_graph.h"
#include "translator/analysis/flow.h"
#include "translator/analysis/ranges.h"
#include "translator/analysis/verify.h"
#include "translator/passes/inliner.h"
#include "translator/passes/passes.h"

namespace smelt {
namespace {

using namespace ir;
using namespace analysis;
using testing::ElementsAre;
using Numbers = std::vector<std::uint32_t>;

// ---- Random functions ----

// NOLINTBEGIN(misc-no-recursion): the depth is a small argument
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  // It ends on any input, since each loop spends the fuel in local 4.
  std::string function() {
    return fmt::format("(func (param i32 i32) (result i32 i32) (local i32 i32 i32) (block {}) {})",
                       statements(1), "(local.get 1) (local.get 2)");
  }

  std::uint32_t number() {
    constexpr std::uint32_t kEdges[] = {0, 1, 7, 255, INT32_MAX, 1U << 31, UINT32_MAX - 3};
    return below(3) == 0 ? kEdges[below(7)] + below(3) - 1 : below(12);
  }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }
  template <std::size_t N>
  const char* one_of(const char* const (&choices)[N]) {
    return choices[below(N)];
  }

  std::string value(int depth) {
    const unsigned kind = below(depth == 0 ? 3 : 6);
    if (kind == 0) return fmt::format("(i32.const {})", number());
    if (kind < 3) return fmt::format("(local.get {})", below(4));
    const std::string left = value(depth - 1);
    if (kind == 3) return fmt::format("(local.tee {} {})", below(4), left);
    const char* op = one_of({"add", "add", "sub", "mul", "and", "or", "xor", "shl", "shr_u"});
    return fmt::format("(i32.{} {} {})", op, left, value(0));
  }

  std::string condition() {
    const char* op =
        one_of({"eq", "ne", "lt_u", "le_u", "gt_u", "ge_u", "lt_s", "le_s", "gt_s", "ge_s"});
    std::string left = value(2);
    return below(8) == 0 ? left : fmt::format("(i32.{} {} {})", op, left, value(0));
  }

  std::string statements(unsigned depth) {
    std::string text;
    for (unsigned n = 1 + below(4); n > 0; --n) text += statement(depth);
    return text;
  }

  std::string statement(unsigned depth) {
    const unsigned kind = below(depth > 3 ? 6 : 10);
    const unsigned target = below(depth);
    const std::string test = condition();
    if (kind < 3) return fmt::format("(local.set {} {})", (target + kind) % 4, value(2));
    if (kind < 5) return fmt::format("(br_if {} {})", target, test);
    if (kind == 5 && below(2) == 0)
      return fmt::format("(block (br_table 0 {} 0 {}))", target + 1, test);
    if (kind == 5) return fmt::format("(if {} (then (return (local.get 3) (local.get 0))))", test);
    const std::string inner = statements(depth + 1);
    if (kind == 6) return fmt::format("(block {})", inner);
    if (kind == 7)
      return fmt::format("(if {} (then {}) (else {}))", test, inner, statements(depth + 1));
    return fmt::format(
        "(loop (br_if {} (i32.gt_u (local.tee 4 (i32.add (local.get 4) (i32.const 1))) "
        "(i32.const 20))) {} (br_if 0 {}))",
        depth, inner, test);
  }

  std::mt19937 random_;
};

std::uint32_t compute(Op op, std::uint32_t x, std::uint32_t y) {
  const std::uint32_t bias = has(op, kSigned) ? 1U << 31 : 0;
  if (has_any(op, kRelation))
    return has(op, x == y ? kIfEqual : x + bias < y + bias ? kIfLess : kIfGreater) ? 1 : 0;
  switch (op) {
    case Op::I32Add: return x + y;
    case Op::I32Sub: return x - y;
    case Op::I32Mul: return x * y;
    case Op::I32And: return x & y;
    case Op::I32Or: return x | y;
    case Op::I32Xor: return x ^ y;
    case Op::I32Shl: return x << (y % 32);
    case Op::I32ShrU: return x >> (y % 32);
    default: throw std::logic_error("the interpreter lacks " + std::string(info(op).text));
  }
}

// Runs a function, and shows `watch` the operands of each of its instructions.
Numbers interpret(const Module& module, Index function, Numbers variables,
                  const std::function<void(Index, const Numbers&)>& watch = nullptr) {
  const Body& body = module.functions[function].body;
  const Blocks blocks(body);
  variables.resize(body.variables.size());
  Numbers values(body.size());
  Numbers tuple;
  Numbers in;
  for (Index i = 0;; ++i) {
    const Inst& inst = body[i];
    in.clear();
    for (const Value operand : body.args(i)) in.push_back(values[operand]);
    if (watch) watch(i, in);
    const std::span<const Index> labels = body.targets(i);
    switch (inst.op) {
      case Op::Label:
      case Op::Loop:
      case Op::EndLoop: break;
      case Op::Br: i = blocks.position_of(inst.label); break;
      case Op::BrIf: i = in[0] != 0 ? blocks.position_of(inst.label) : i; break;
      case Op::BrTable:
        i = blocks.position_of(labels[std::min<std::size_t>(in[0], labels.size() - 1)]);
        break;
      case Op::Return: return in;
      case Op::Call: tuple = interpret(module, inst.function, in); break;
      case Op::Result: values[i] = tuple[inst.member]; break;
      case Op::Const: values[i] = static_cast<std::uint32_t>(inst.bits); break;
      case Op::Get: values[i] = variables[inst.variable]; break;
      case Op::Set: variables[inst.variable] = in[0]; break;
      case Op::I32Eqz: values[i] = in[0] == 0 ? 1 : 0; break;
      default: values[i] = compute(inst.op, in.at(0), in.at(1));
    }
  }
}
// NOLINTEND(misc-no-recursion)

TEST(Ranges, HoldEveryValueThatRandomFunctionsCompute) {
  int narrowed = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    Generator generator(seed);
    const std::string text = generator.function();
    Module module = read_module(text);
    Body& body = module.functions[0].body;
    if (seed % 4 != 0) passes::simplify_body(module, 0, body);
    const Ranges wide = Ranges::of_expressions(body);
    const Ranges tight = Ranges::along_paths(body, 2);
    int wrong = 0;
    const auto watch = [&](Index i, const Numbers& operands) {
      for (Index k = 0; k < operands.size(); ++k) {
        const Range outer = wide.operand(i, k);
        const Range inner = tight.operand(i, k);
        const Numbers rising = {outer.least, inner.least, operands[k], inner.most, outer.most};
        wrong += std::ranges::is_sorted(rising) ? 0 : 1;
        narrowed += inner == outer ? 0 : 1;
      }
    };
    for (int run = 0; run < 12; ++run)
      interpret(module, 0, {generator.number(), generator.number()}, watch);
    ASSERT_EQ(wrong, 0) << text;
  }
  EXPECT_GT(narrowed, 1000);
}

// ---- The inliner ----

std::vector<Index> calls_in(const Module& module, Index function) {
  const CallGraph graph(module);
  std::vector<Index> positions;
  for (const CallGraph::Call& call : graph.calls(function)) positions.push_back(call.position);
  return positions;
}

void inline_all(Module& module, Index function) {
  Body& body = module.functions[function].body;
  body = passes::inline_calls(module, body, calls_in(module, function));
  verify(module, function);
}

TEST(Inliner, RandomFunctionsGiveTheSameResultsFromInsideALoop) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    Generator generator(seed);
    const std::string text =
        generator.function() + R"((func (param i32 i32) (result i32 i32) (local i32)
        (block (loop
          (local.set 0 (local.set 1 (call 0 (call 0 (local.get 0) (local.get 2)))))
          (br_table 0 0 0 1 (local.tee 2 (i32.add (local.get 2) (i32.const 1))))))
        (local.get 0) (local.get 1)))";
    Module before = read_module(text);
    number_origins(before);
    Module after = before;
    inline_all(after, 1);
    EXPECT_THAT(calls_in(after, 1), testing::IsEmpty());
    for (int run = 0; run < 4; ++run) {
      const Numbers arguments = {generator.number(), generator.number()};
      ASSERT_EQ(interpret(after, 1, arguments), interpret(before, 1, arguments)) << text;
    }
  }
}

TEST(Inliner, VectorsAreCopiedAndUnwindingGoesOnToTheCallersTest) {
  Module module = Optimized(R"((tag $e)
      (func (export "f") (param i32) (result v128) (i32x4.add (v128.const i64x2 1 0) (call 1 (local.get 0))))
      (func (param i32) (result v128) (if (local.get 0) (then (throw $e))) (v128.const i64x2 2 0)))")
                      .module;
  inline_all(module, 0);
  const std::string ir = print(module.functions[0].body);
  EXPECT_THAT(ir, testing::ContainsRegex("const 1 0 .*throw tag=0\n  br .*const 2 0 .*thrown"));
  EXPECT_EQ(occurrences(ir, "unwind"), 1);
}

TEST(Inliner, RefusesATailCallAndAFunctionThatNeverReturns) {
  const Module module =
      read_module("(func) (func unreachable) (func (br_if 0 (i32.const 1)) (return_call 0))");
  EXPECT_TRUE(passes::can_inline(module.functions[0].body));
  EXPECT_FALSE(passes::can_inline(module.functions[1].body));
  EXPECT_FALSE(passes::can_inline(module.functions[2].body));
}

// ---- Graphs ----

TEST(LoopForest, KnowsHowLoopsNest) {
  const Module module = read_module("(func (loop (loop (loop)) (loop)) (loop))");
  const LoopForest loops(module.functions[0].body);
  std::vector<std::tuple<Index, Index, bool>> shape;
  for (const Loop& loop : loops.all()) shape.emplace_back(loop.parent, loop.depth, loop.innermost);
  using Row = std::tuple<Index, Index, bool>;
  EXPECT_THAT(shape, ElementsAre(Row(kNone, 1, false), Row(0, 2, false), Row(1, 3, true),
                                 Row(0, 2, true), Row(kNone, 1, true)));
  const Index deepest = loops.all()[2].begin;
  EXPECT_EQ(loops.outermost_after(kNone, deepest), &loops.all()[0]);
  EXPECT_EQ(loops.outermost_after(loops.all()[0].begin, deepest), &loops.all()[1]);
  EXPECT_EQ(loops.around(loops.all()[4].end + 1), nullptr);
}

TEST(CallGraph, ListsCalleesFirstAndMarksCallers) {
  const Module module =
      read_module("(func (call 2) (call 1)) (func (call 2) (call 0)) (func) (func (call 2))");
  const CallGraph graph(module);
  EXPECT_THAT(graph.callees_first(), ElementsAre(2, 1, 0, 3));
  std::vector<bool> marked = {false, false, true, false};
  graph.mark_callers(marked, [](Index caller, const CallGraph::Call&) { return caller != 3; });
  EXPECT_THAT(marked, ElementsAre(true, true, true, false));
}

TEST(CallGraph, AnIndirectCallReachesTheFunctionsOfItsTypeInAConstantTable) {
  Module module = read_module(R"((table funcref (elem 1 2 3 1)) (table (export "t") 1 funcref)
      (func (call_indirect 0 (i32.const 0)) (call_indirect 1 (i32.const 0)))
      (func) (func (param i32)) (func))");
  passes::Counts counts;
  passes::find_constant_tables(module, counts);
  const std::vector<Index> calls = calls_in(module, 0);
  IndirectCallees callees(module);
  EXPECT_THAT(callees.of(module.functions[0].body[calls.at(0)]),
              testing::Pointee(ElementsAre(1, 3)));
  EXPECT_EQ(callees.of(module.functions[0].body[calls.at(1)]), nullptr);
}

}  // namespace
}  // namespace smelt
