// Writes instantiation (specification, section 4.5.4) as one more function: set the globals and
// tables, load and drop the active segments in order, and call the start function. A trap part of
// the way through leaves the earlier steps done, as the specification has it.
#include <algorithm>
#include <utility>

#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;

// Objects can make the globals' code as long as the module's own, and it runs only once.
constexpr Index kLongestPart = 400;

Value copy_constant(Body& body, const Body& constant) {
  const Value first = body.size();
  std::vector<Value> operands;
  for (Index i = 0; i + 1 < constant.size(); ++i) {
    Inst inst = constant[i];
    inst.origin = 0;
    if (inst.has_vector()) {
      body.v128(constant.vectors[inst.vector]);
      continue;
    }
    operands.clear();
    for (const Value operand : constant.args(i)) operands.push_back(first + operand);
    body.add(inst, operands);
  }
  return first + constant.arg(constant.size() - 1, 0);
}

Value evaluate(const Module& module, Body& body, const ConstExpr& expr) {
  if (expr[0].op == Op::Computed) return copy_constant(body, module.constants[expr[0].bits]);
  std::vector<Value> stack;
  for (const ConstStep& step : expr) {
    if (step.op == Op::Const) {
      stack.push_back(step.type == Type::V128 ? body.v128(step.vector)
                                              : body.constant(step.type, step.bits));
      continue;
    }
    const std::size_t arity = info(step.op).is_typed() ? info(step.op).arity() : 0;
    const Value value =
        body.add({.op = step.op, .type = step.type, .index = static_cast<Index>(step.bits)},
                 std::span(stack).last(arity));
    stack.resize(stack.size() - arity);
    stack.push_back(value);
  }
  return stack.at(0);
}

void initialize_globals(Module& module, Body& body) {
  Body part;
  for (Index i = 0; i < module.globals.size(); ++i) {
    Body& out = module.uses_gc() ? part : body;
    if (!module.globals[i].imported) {
      out.add({.op = Op::GlobalSet, .access = Access::Safe, .global = i},
              {evaluate(module, out, module.globals[i].init)});
    }
    if (part.size() < (i + 1 < module.globals.size() ? kLongestPart : 1)) continue;
    part.add({.op = Op::Return});
    body.add({.op = Op::Call, .function = static_cast<Index>(module.functions.size())});
    module.functions.push_back({.type = module.types.add({}),
                                .name = "initialize_globals",
                                .body = std::exchange(part, {}),
                                .tier = Tier::Unoptimized});
  }
}

void initialize_tables(const Module& module, Body& body) {
  for (Index i = 0; i < module.tables.size(); ++i) {
    const Table& table = module.tables[i];
    if (table.init.empty() || table.constant) continue;
    body.add({.op = Op::TableFill, .table = i},
             {body.i64(0), evaluate(module, body, table.init), body.i64(table.limits.minimum)});
  }
}

void load_elements(const Module& module, Body& body) {
  for (Index i = 0; i < module.elements.size(); ++i) {
    const ElementSegment& segment = module.elements[i];
    if (segment.mode == SegmentMode::Passive) continue;
    if (segment.mode == SegmentMode::Active && !module.tables[segment.table].constant) {
      body.add(
          {.op = Op::TableInit, .table = segment.table, .segment = i},
          {evaluate(module, body, segment.offset), body.i32(0), body.i32(segment.items.size())});
    }
    body.op(Op::ElemDrop, {}, i);
  }
}

// Segments with constant addresses are loaded by one loop, however many there are.
void load_data(const Module& module, Body& body) {
  for (Index i = 0; i < module.data.size();) {
    const DataSegment& first = module.data[i];
    Index end = i;
    while (end < module.data.size() && module.data[end].memory == first.memory &&
           as_number(module.data[end].offset)) {
      ++end;
    }
    if (end > i) {
      body.op(Op::DataRun, {body.i32(end - i)}, i);
      i = end;
      continue;
    }
    if (first.mode == SegmentMode::Active) {
      body.add({.op = Op::MemoryInit, .memory = first.memory, .segment = i},
               {evaluate(module, body, first.offset), body.i32(0), body.i32(first.bytes.size())});
      body.op(Op::DataDrop, {}, i);
    }
    ++i;
  }
}

}  // namespace

void add_initializer(Module& module, Counts& /*counts*/) {
  Function function;
  function.type = module.types.add({});
  if (module.quick) function.tier = Tier::Unoptimized;

  Body& body = function.body;
  initialize_globals(module, body);
  initialize_tables(module, body);
  load_elements(module, body);
  load_data(module, body);
  if (module.start != kNone) body.add({.op = Op::Call, .function = module.start});
  body.add({.op = Op::Return});

  module.initializer = static_cast<Index>(module.functions.size());
  module.functions.push_back(std::move(function));
}

}  // namespace smelt::passes
