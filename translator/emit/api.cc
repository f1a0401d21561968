#include "translator/emit/api.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "translator/emit/description.h"
#include "translator/emit/wrapper.h"
#include "translator/ir/print.h"

namespace smelt::emit {
namespace {

using ir::Kind;
using ir::quote;

constexpr std::string_view kHeader =
    R"({banner}#ifndef {name}_H_INCLUDED
#define {name}_H_INCLUDED

#include <smelt/callback.h>
#include <smelt/data.h>
{gc}#include <smelt/rt.h>
#include <smelt/snapshot.h>

#ifdef __cplusplus
extern "C" {{
#elif !defined(__clang__) && __GNUC__ < 14
// A host function of the wrong type is an error, as it is for later compilers.
#pragma GCC diagnostic error "-Wincompatible-pointer-types"
#endif

{tuples}// For the generic functions in <smelt/rt.h>. An instance may be cast to and from smelt_instance.
extern const smelt_module {name}_module;

typedef struct {name}_instance {name}_instance;

// What the module needs from its host. Each function is given `context` as its first argument.
typedef struct {name}_imports {{
  void* context;
{imports}
  // Asked for each import that is left null above. May be null itself.
  smelt_extern (*resolve)(void* resolver, const smelt_import* import);
  void* resolver;

  // Null, or a context from <smelt/wasi.h> that serves the imports still missing.
  struct smelt_wasi* wasi;
}} {name}_imports;

// Makes an instance, and runs its start function and its export "_initialize", if it has them.
// `imports` and `limits` may be null. `*instance` is set before any guest code runs, and is null
// again if this fails.
smelt_status {name}_create(const {name}_imports* imports, const smelt_limits* limits, {name}_instance** instance);
void {name}_destroy({name}_instance* instance);

// {name}_create in two steps. The first runs no guest code. If the second fails, see smelt_instance_start.
smelt_status {name}_allocate(const {name}_imports* imports, const smelt_limits* limits, {name}_instance** instance);
smelt_status {name}_start({name}_instance* instance);

// {name}_create with a snapshot's state in place of starting.
smelt_status {name}_create_from(const smelt_snapshot* snapshot, const {name}_imports* imports, const smelt_limits* limits, {name}_instance** instance);

// For buffers, spans and snapshots.
static inline smelt_guest {name}_guest({name}_instance* instance) {{ return smelt_guest_of((smelt_instance*)instance); }}
{interrupts}
// Exports. A call returns SMELT_OK and writes its results, or returns the kind of trap. Either way
// the instance can be called again. One instance serves one thread at a time.
{exports}{pointers}
#ifdef __cplusplus
}}
#endif
{wrapper}
#endif
)";

constexpr std::string_view kGcHeaders = R"(#include <smelt/gc.h>
#if defined(__cplusplus) && __cplusplus >= 201703L
#include <smelt/gc_cxx.h>
#endif
)";

constexpr std::string_view kInterrupts = R"(
// From any thread: makes the running call, and all later ones, return SMELT_TRAP_INTERRUPTED.
static inline void {name}_interrupt({name}_instance* instance) {{ smelt_instance_interrupt((smelt_instance*)instance); }}
// Lets calls run again.
static inline void {name}_resume({name}_instance* instance) {{ smelt_instance_resume((smelt_instance*)instance); }}
)";

constexpr std::string_view kLifetime = R"(
smelt_status {name}_allocate(const {name}_imports* imports, const smelt_limits* limits, {name}_instance** instance) {{
  static const {name}_imports none = {{0}};
  if (!imports) imports = &none;
  smelt_extern* externs = SMELT_CALLOC({count} + 1, sizeof *externs);
  if (externs) {{
{links}  }}
  smelt_instance* created = NULL;
  smelt_status status = smelt_instance_link(&{name}_module, externs, imports->resolve, imports->resolver,
                                            (smelt_provider*)imports->wasi, limits, &created);
  SMELT_FREE(externs);
  *instance = ({name}_instance*)created;
  return status;
}}

smelt_status {name}_start({name}_instance* instance) {{ return smelt_instance_start(&instance->common); }}

smelt_status {name}_create(const {name}_imports* imports, const smelt_limits* limits, {name}_instance** instance) {{
  smelt_status status = {name}_allocate(imports, limits, instance);
  if (status != SMELT_OK) return status;
  status = {name}_start(*instance);
  if (status != SMELT_OK) {{
    smelt_instance_abandon(&(*instance)->common);
    *instance = NULL;
  }}
  return status;
}}

smelt_status {name}_create_from(const smelt_snapshot* snapshot, const {name}_imports* imports, const smelt_limits* limits, {name}_instance** instance) {{
  smelt_status status = {name}_allocate(imports, limits, instance);
  if (status != SMELT_OK) return status;
  status = smelt_snapshot_restore(snapshot, {name}_guest(*instance));
  if (status != SMELT_OK) {{
    smelt_instance_abandon(&(*instance)->common);
    *instance = NULL;
  }}
  return status;
}}

void {name}_destroy({name}_instance* instance) {{ smelt_instance_destroy((smelt_instance*)instance); }}
)";

constexpr std::string_view kCallback = R"(
// Function pointers of the type {type}: makes one for the guest to call, and calls the guest's.
static inline smelt_status {name}_callback_{stem}({name}_instance* self, {result} (*code)(void* context{parameters}), void* context, smelt_callback* callback) {{
  return smelt_callback_create({name}_guest(self), {signature}, (smelt_code)code, context, callback);
}}
)";

bool has_exception_value(const ir::Function& function) {
  return std::ranges::any_of(function.body.code,
                             [](const ir::Inst& inst) { return inst.type == ir::Type::Exn; });
}

// The first four integers or pointers that a typed call takes.
std::string register_arguments(const ir::Signature& signature) {
  std::vector<std::string> names = {"self"};
  for (std::size_t i = 0; i < signature.params.size(); ++i) {
    const ir::ValueType& param = signature.params[i];
    if (param.type == ir::Type::I32 || param.type == ir::Type::I64 || param.is_reference())
      names.push_back(fmt::format("l{}", i));
  }
  for (std::size_t i = 0; i < signature.results.size(); ++i) names.push_back(fmt::format("r{}", i));
  names.resize(4, "(u32){0}");
  return fmt::format("{}", fmt::join(names, ", "));
}

class ApiWriter {
 public:
  explicit ApiWriter(Unit& unit) : unit_(unit), module_(unit.module) {}

  Api write() {
    const std::vector<std::string> members = import_members(module_);
    for (Index i = 0; i < module_.imports.size(); ++i) add_import(i, members[i]);
    for (const ir::Export& exported : module_.exports) {
      exports_ += fmt::format("\n// {}: {}\n", quote(exported.name),
                              describe(module_, exported.kind, exported.index));
      if (is_initialize(module_, exported)) {
        add_initialize(exported);
      } else if (exported.kind == Kind::Func) {
        exports_ +=
            add_call("call_" + mangle(exported.name), exported.index, names_of(exported.index));
      } else {
        add_getter(exported);
      }
    }
    const std::string pointers = pointer_functions();
    std::string tuples;
    for (const std::string& tuple : tuples_) tuples += tuple + "\n";
    const std::string& name = unit_.plan.options.name;
    const std::string interrupts =
        module_.interruptible ? fmt::format(kInterrupts, fmt::arg("name", name)) : "";
    return {fmt::format(kHeader, fmt::arg("banner", banner(unit_.plan.options.origin)),
                        fmt::arg("gc", module_.uses_gc() ? kGcHeaders : ""),
                        fmt::arg("pointers", pointers), fmt::arg("name", name),
                        fmt::arg("tuples", tuples), fmt::arg("imports", members_),
                        fmt::arg("interrupts", interrupts), fmt::arg("exports", exports_),
                        fmt::arg("wrapper", cxx_wrapper(module_, name))),
            fmt::format(kLifetime, fmt::arg("name", name),
                        fmt::arg("count", module_.imports.size()), fmt::arg("links", links_)) +
                definitions_};
  }

 private:
  void require_results(const ir::Signature& signature) {
    if (signature.result_type() == ir::Type::Tuple) tuples_.insert(tuple_definition(signature));
  }

  [[nodiscard]] ParameterNames names_of(Index function) const {
    return parameter_names(module_, function, unit_.plan.options.name);
  }

  std::string pointer_functions() {
    std::map<std::string, std::pair<Index, Index>> by_stem;
    for (const auto& entry : module_.pointer_callers)
      by_stem[unit_.plan.symbols.types[entry.first]] = entry;
    std::string text;
    for (const auto& [stem, entry] : by_stem) {
      const auto [type, caller] = entry;
      const ir::DefinedType& signature = module_.types[type];
      text += fmt::format(kCallback, fmt::arg("name", unit_.plan.options.name),
                          fmt::arg("stem", stem), fmt::arg("type", module_.types.text(signature)),
                          fmt::arg("result", public_result(signature)),
                          fmt::arg("parameters", public_parameters(signature)),
                          fmt::arg("signature", quote(module_.types.code(signature))));
      ParameterNames names = {"pointer"};
      for (std::size_t i = 0; i < signature.params.size(); ++i)
        names.push_back(fmt::format("l{}", i));
      text += add_call("indirect_" + stem, caller, names);
    }
    return text;
  }

  std::string declaration(const ir::Import& import, const std::string& member) {
    if (import.kind != Kind::Func) {
      return public_pointer(module_, import.kind, import.index) + " " + member;
    }
    const ir::Signature& signature = module_.signature_of(import.index);
    require_results(signature);
    return fmt::format("{} (*{})(void* context{})", public_result(signature), member,
                       public_parameters(signature, names_of(import.index)));
  }

  void add_import(Index position, const std::string& member) {
    const ir::Import& import = module_.imports[position];
    members_ +=
        fmt::format("\n  // {} {}: {}\n  {};\n", quote(import.module), quote(import.name),
                    describe(module_, import.kind, import.index), declaration(import, member));
    const std::string given = "imports->" + member;
    links_ += fmt::format("    if ({}) externs[{}] = (smelt_extern){{{}}};\n", given, position,
                          link(import, given));
  }

  std::string link(const ir::Import& import, std::string_view given) {
    switch (import.kind) {
      case Kind::Func:
        return fmt::format("SMELT_FUNC, {{.func = {{{}, (smelt_code){}, imports->context, NULL}}}}",
                           unit_.signature(module_.functions[import.index].type), given);
      case Kind::Table: return fmt::format("SMELT_TABLE, {{.table = {}}}", given);
      case Kind::Memory: return fmt::format("SMELT_MEMORY, {{.memory = {}}}", given);
      case Kind::Tag: return fmt::format("SMELT_TAG, {{.tag = {}}}", given);
      default: {
        const ir::Global& global = module_.globals[import.index];
        return fmt::format("SMELT_GLOBAL, {{.global = {{(void*){}, {}, {}}}}}", given,
                           quote(module_.types.code(global.type)), global.is_mutable);
      }
    }
  }

  // Returns its declaration.
  std::string add_call(const std::string& what, Index function, const ParameterNames& names) {
    const ir::Signature& signature = module_.signature_of(function);
    require_results(signature);
    std::string results;
    std::string stores;
    for (std::size_t i = 0; i < signature.results.size(); ++i) {
      results += fmt::format(", {}* r{}", public_type(signature.results[i].type), i);
      stores += fmt::format("  *r{} = result{};\n", i,
                            signature.results.size() > 1 ? fmt::format(".r{}", i) : "");
    }
    const auto head = [&](const ParameterNames& shown) {
      return fmt::format("smelt_status {}({}* self{}{})", unit_.name(what), unit_.name("instance"),
                         public_parameters(signature, shown), results);
    };
    // The stack is searched for exceptions and objects only below the entry, so a guest that may
    // hold one needs a frame of its own.
    const std::string call =
        is_searched_ ? unit_.keep_result(module_.functions[function].type,
                                         fmt::format("{}(self{})", unit_.entry(function),
                                                     argument_list(signature)))
                     : unit_.guest_call(function);
    definitions_ += fmt::format(
        "\nSMELT_ENTRY_FUNCTION {} {{\n  SMELT_ENTER_PASSING({});\n{}  "
        "SMELT_FIND_STACK_TYPED();\n{}  SMELT_LEAVE();\n{}  "
        "return SMELT_OK;\n}}\n",
        head({}), register_arguments(signature),
        module_.interruptible ? "  SMELT_ALLOW_INTERRUPTS(&self->common);\n" : "", call, stores);
    return head(names) + ";\n";
  }

  // The runtime knows whether it has run.
  void add_initialize(const ir::Export& exported) {
    const std::string head =
        fmt::format("smelt_status {}({}* self)", unit_.name("call_" + mangle(exported.name)),
                    unit_.name("instance"));
    exports_ += "// Starting the instance calls it, and it does not run a second time.\n";
    exports_ += head + ";\n";
    definitions_ += fmt::format(
        "\n{} {{\n  smelt_value none;\n"
        "  return smelt_invoke(&self->common, &{}.exports[{}], &none);\n}}\n",
        head, unit_.name("module"), &exported - module_.exports.data());
  }

  void add_getter(const ir::Export& exported) {
    std::string pointer;
    switch (exported.kind) {
      case Kind::Table: pointer = unit_.table(exported.index); break;
      case Kind::Memory: pointer = unit_.memory(exported.index); break;
      case Kind::Tag: pointer = unit_.tag(exported.index); break;
      default: pointer = "&" + unit_.global(exported.index);
    }
    const std::string head =
        fmt::format("{} {}({}* self)", public_pointer(module_, exported.kind, exported.index),
                    unit_.name("get_" + mangle(exported.name)), unit_.name("instance"));
    exports_ += head + ";\n";
    definitions_ += fmt::format("\n{} {{ return {}; }}\n", head, pointer);
  }

  Unit& unit_;
  const ir::Module& module_;
  bool is_searched_ =
      module_.uses_gc() || std::ranges::any_of(module_.functions, has_exception_value);
  std::set<std::string> tuples_;
  std::string members_, links_, exports_, definitions_;
};

}  // namespace

Api typed_api(Unit& unit) { return ApiWriter(unit).write(); }

}  // namespace smelt::emit
