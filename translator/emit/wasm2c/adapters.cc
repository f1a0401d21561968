#include "translator/emit/wasm2c/adapters.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "translator/emit/names.h"
#include "translator/emit/unit.h"
#include "translator/emit/wasm2c/names.h"
#include "translator/ir/print.h"

namespace smelt::wasm2c {
namespace {

using ir::Index;
using Types = std::vector<ir::ValueType>;

// Values pass from one convention to the other in an array of smelt_value. Each convention needs a
// function that receives a call and fills the array, and one that makes a call from it.
class Convention {
 public:
  Convention(const ir::Signature& signature, bool stock) : signature_(signature), stock_(stock) {}

  // `call` passes `values` on.
  [[nodiscard]] std::string receiver(const std::string& name, const std::string& call) const {
    const Types& params = signature_.params;
    const Types& results = signature_.results;
    std::string text =
        fmt::format("\n{}static {} {}(void* callee{}) {{\n  smelt_value values[{}];\n",
                    stock_ ? "SMELT_NOINLINE " : "", result(), name, parameters(),
                    std::max({params.size(), results.size(), std::size_t{1}}));
    for (std::size_t i = 0; i < params.size(); ++i) text += store(params, i, fmt::format("l{}", i));
    text += fmt::format("  {};\n", call);
    if (results.size() == 1) text += fmt::format("  return {};\n", load(results, 0));
    if (results.size() > 1) {
      text += fmt::format("  return ({}){{{}}};\n", result(), loads(results).substr(2));
    }
    return text + "}\n";
  }

  [[nodiscard]] std::string caller(const std::string& name) const {
    const Types& results = signature_.results;
    std::string text = fmt::format(
        "\nstatic void {}(const {}* callee, smelt_value* values) {{\n"
        "  {}(({} (*)(void*{}))callee->{})(callee->{}{});\n",
        name, stock_ ? "wasm_rt_funcref_t" : "smelt_func",
        results.empty() ? "" : result() + " result = ", result(), parameters(),
        stock_ ? "func" : "code", stock_ ? "module_instance" : "context", loads(signature_.params));
    for (std::size_t i = 0; i < results.size(); ++i) {
      const std::string member = stock_ ? multi_member(signature_, i) : fmt::format("r{}", i);
      text += store(results, i, results.size() > 1 ? "result." + member : "result");
    }
    return text + "}\n";
  }

 private:
  [[nodiscard]] std::string result() const {
    return stock_ ? stock_result(signature_) : emit::public_result(signature_);
  }

  [[nodiscard]] std::string parameters() const {
    return stock_ ? stock_parameters(signature_, true) : emit::public_parameters(signature_);
  }

  [[nodiscard]] bool converts(const ir::ValueType& type) const {
    return stock_ && type == ir::kFuncRef;
  }

  static std::string slot(const Types& types, std::size_t i) {
    return fmt::format("values[{}].{}", i, emit::value_member(types[i].type));
  }

  [[nodiscard]] std::string load(const Types& types, std::size_t i) const {
    if (!converts(types[i])) return slot(types, i);
    return fmt::format("smelt_w2c_funcref(&SMELT_W2C_TYPES, {})", slot(types, i));
  }

  [[nodiscard]] std::string loads(const Types& types) const {
    std::string text;
    for (std::size_t i = 0; i < types.size(); ++i) text += ", " + load(types, i);
    return text;
  }

  [[nodiscard]] std::string store(const Types& types, std::size_t i,
                                  const std::string& value) const {
    return fmt::format("  {} = {};\n", slot(types, i),
                       converts(types[i]) ? "smelt_w2c_func(" + value + ")" : value);
  }

  const ir::Signature& signature_;
  bool stock_;
};

std::string adapters_for(const ir::Module& module, const Interface& interface, Index type) {
  const ir::Signature& signature = module.types[type];
  const Convention stock(signature, true);
  const Convention native(signature, false);
  const std::string call_guest = interface.hidden_for_type("call_guest", type);
  const std::string call_host = interface.hidden_for_type("call_host", type);
  return fmt::format("\n// {}\n", module.types.text(signature)) +
         (signature.results.size() > 1 ? emit::tuple_definition(signature) : "") +
         native.caller(call_guest) +
         stock.receiver(to_guest(interface, type),
                        fmt::format("smelt_w2c_call_guest({}, callee, values, {})", call_guest,
                                    throwing(module, interface))) +
         stock.caller(call_host) +
         native.receiver(to_host(interface, type),
                         fmt::format("smelt_w2c_call_host({}, callee, values)", call_host));
}

// Hosts may compare 32 bytes of two types, even of different modules.
std::string type_id(const std::string& signature) {
  constexpr std::size_t kLongest = 31;
  constexpr std::size_t kHashDigits = 16;
  if (signature.size() <= kLongest) return signature;
  return fmt::format("{}{:016x}", signature.substr(0, kLongest - kHashDigits),
                     std::hash<std::string>()(signature));
}

}  // namespace

std::string to_guest(const Interface& interface, Index type) {
  return interface.hidden_for_type("to_guest", type);
}

std::string to_host(const Interface& interface, Index type) {
  return interface.hidden_for_type("to_host", type);
}

// An exception from an import of any other module goes over its frames as the host's own jump.
std::string throwing(const ir::Module& module, const Interface& interface) {
  return module.uses_exceptions || interface.shows_funcref ? "&SMELT_W2C_TYPES" : "NULL";
}

std::string adapters(const ir::Module& module, const Interface& interface) {
  std::map<std::string, Index> sorted;
  std::string text;
  for (Index type = 0; type < module.types.size(); ++type) {
    const ir::Signature& signature = module.types[type];
    if (has_stock_form(signature)) sorted.emplace(module.types.code(signature), type);
  }
  for (const auto& [code, type] : sorted) text += adapters_for(module, interface, type);
  text += fmt::format("\nstatic const smelt_w2c_type {}[] = {{\n", interface.hidden("type_list"));
  for (const auto& [code, type] : sorted) {
    text += fmt::format("  {{{}, {}, (wasm_rt_function_ptr_t){}, (smelt_code){}}},\n",
                        ir::quote(type_id(code)), ir::quote(code), to_guest(interface, type),
                        to_host(interface, type));
  }
  return text + fmt::format("}};\n\nconst smelt_w2c_types SMELT_W2C_TYPES = {{{}, {}}};\n",
                            interface.hidden("type_list"), sorted.size());
}

}  // namespace smelt::wasm2c
