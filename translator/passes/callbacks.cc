// Lets function pointers cross to and from the host. A function pointer is an index into one table.
//
// For each type that a pointer can have, this adds a function that makes an indirect call, for the
// host to enter. The other passes then see what that can reach, as they do for any call. A call of
// a callback is one that would otherwise have trapped, as rt/core/callback.c explains.
#include <set>

#include "translator/passes/passes.h"

namespace smelt::passes {
namespace {

using namespace ir;

// The linker's own table, where it shows its name, and otherwise the first that can be called.
Index find_pointer_table(const Module& module) {
  const auto is_callable = [&](Index table) {
    return module.types.matches(module.tables[table].element, kFuncRef);
  };
  const auto is_the_linkers = [&](const auto& item) {
    return item.kind == Kind::Table && item.name == "__indirect_function_table" &&
           is_callable(item.index);
  };
  for (const Import& import : module.imports) {
    if (is_the_linkers(import)) return import.index;
  }
  for (const Export& exported : module.exports) {
    if (is_the_linkers(exported)) return exported.index;
  }
  for (Index table = 0; table < module.tables.size(); ++table) {
    if (is_callable(table)) return table;
  }
  return kNone;
}

std::set<Index> pointer_types(const Module& module) {
  std::set<Index> types;
  for (const ElementSegment& segment : module.elements) {
    for (const ConstStep& item : segment.items) {
      if (item.op == Op::RefFunc) types.insert(module.functions[item.bits].type);
    }
  }
  for (const Function& function : module.functions) {
    for (const Inst& inst : function.body.code) {
      if (inst.op == Op::Callee && inst.table == module.callback_table)
        types.insert(static_cast<Index>(inst.signature));
      if (inst.op == Op::RefFunc) types.insert(module.functions[inst.function].type);
    }
  }
  return types;
}

Function make_caller(Module& module, Index type) {
  const Index table = module.callback_table;
  Signature signature = module.types[type];
  signature.params.insert(signature.params.begin(), {module.tables[table].limits.address_type()});
  Function caller = {.type = module.types.add(signature)};
  if (module.quick) caller.tier = Tier::Unoptimized;

  Body& body = caller.body;
  std::vector<Value> operands;
  operands.reserve(signature.params.size() + 1);
  for (const ValueType& param : signature.params)
    operands.push_back(body.get(body.new_variable(param.type)));
  operands.push_back(body.add(
      {.op = Op::Callee, .type = Type::Ref, .table = table, .signature = type}, {operands[0]}));
  const Value call = body.add(
      {.op = Op::CallIndirect, .type = signature.result_type(), .table = table, .signature = type},
      std::span(operands).subspan(1));
  std::vector<Value> results(signature.results.size(), call);
  for (Index i = 0; results.size() > 1 && i < results.size(); ++i)
    results[i] =
        body.add({.op = Op::Result, .type = signature.results[i].type, .member = i}, {call});
  body.add({.op = Op::Return}, results);
  return caller;
}

}  // namespace

void allow_callbacks(Module& module) {
  module.callback_table = find_pointer_table(module);
  if (module.callback_table == kNone) return;
  for (const Index type : pointer_types(module)) {
    module.pointer_callers[type] = static_cast<Index>(module.functions.size());
    module.functions.push_back(make_caller(module, type));
  }
}

}  // namespace smelt::passes
