#include "translator/emit/x64/machine_code.h"

#include <fmt/format.h>

#include <map>

#include "support/jobs.h"
#include "translator/emit/x64/object.h"
#include "translator/emit/x64/steps.h"

namespace smelt::emit::x64 {
namespace {

using To = Reference::To;

// Declares each symbol at its first use.
class Symbols {
 public:
  Symbols(const Unit& first, Object& object, std::vector<Step>& steps)
      : first_(first), object_(object), steps_(steps), functions_(first.module.functions.size()) {}

  Object::Symbol of_function(Index function) {
    Object::Symbol& symbol = functions_[function];
    if (symbol == 0) symbol = object_.declare(first_.body_name(function));
    return symbol;
  }

  Object::Symbol of(const Reference& reference, const ir::Body& body) {
    if (reference.to == To::Function) return of_function(reference.index);
    if (reference.to == To::Step) return of_step(body, reference.index);
    Object::Symbol& symbol = others_[reference.to];
    if (symbol != 0) return symbol;
    if (reference.to == To::Thread) return symbol = object_.declare("smelt_thread", STT_TLS);
    if (reference.to == To::AccessTrap) return symbol = object_.declare("smelt_trap_access");
    return symbol =
               object_.declare(reference.to == To::Trap ? "smelt_trap" : first_.name("counters"));
  }

 private:
  Object::Symbol of_step(const ir::Body& body, Index position) {
    Object::Symbol& symbol = steps_by_key_[step_key(body, position)];
    if (symbol != 0) return symbol;
    steps_.push_back(
        {first_.name(fmt::format("step{}", steps_.size())), step_body(body, position)});
    return symbol = object_.declare(steps_.back().name);
  }

  const Unit& first_;
  Object& object_;
  std::vector<Step>& steps_;
  std::vector<Object::Symbol> functions_;
  std::map<std::vector<std::uint64_t>, Object::Symbol> steps_by_key_;
  std::map<To, Object::Symbol> others_;
};

}  // namespace

MachineCode compile_module(const Unit& first) {
  const std::vector<Index>& functions = first.plan.machine_functions;
  if (functions.empty()) return {};
  const Layout layout(first.module);
  std::vector<Code> codes(functions.size());
  run_jobs(functions.size(), first.module.threads,
           [&](std::size_t k) { codes[k] = compile(first.plan, layout, functions[k]); });

  MachineCode result = {.assertions = layout.assertions(first)};
  Object object;
  Symbols symbols(first, object, result.steps);
  for (std::size_t k = 0; k < functions.size(); ++k) {
    const ir::Body& body = first.module.functions[functions[k]].body;
    object.define(symbols.of_function(functions[k]), std::exchange(codes[k], {}),
                  [&](const Reference& reference) { return symbols.of(reference, body); });
  }
  result.object = object.finish();
  return result;
}

}  // namespace smelt::emit::x64
