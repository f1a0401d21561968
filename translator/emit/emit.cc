// Puts a module's C files together.
#include "translator/emit/emit.h"

#include <fmt/format.h>

#include <mutex>
#include <stdexcept>

#include "support/jobs.h"
#include "translator/emit/api.h"
#include "translator/emit/debug_data.h"
#include "translator/emit/description.h"
#include "translator/emit/function.h"
#include "translator/emit/plan.h"
#include "translator/emit/x64/machine_code.h"
#include "translator/ir/print.h"
#include "translator/translator.h"

namespace smelt {
namespace {

constexpr std::size_t kStepsInUnit = 400;

// Steps are worth optimising. They join the first unit if that is optimised and has room.
std::vector<std::span<const emit::x64::Step>> share_out(std::span<const emit::x64::Step> steps,
                                                        const emit::Plan& plan) {
  std::vector<std::span<const emit::x64::Step>> shares(plan.units.size());
  if (plan.options.shares_file || (!plan.is_unoptimized[0] && steps.size() <= kStepsInUnit))
    shares[0] = std::exchange(steps, {});
  for (; !steps.empty(); steps = steps.subspan(shares.back().size()))
    shares.push_back(steps.first(std::min(steps.size(), kStepsInUnit)));
  return shares;
}

std::string code_of(emit::Unit& unit, ir::Index number, std::span<const emit::x64::Step> steps) {
  std::string code;
  if (number < unit.plan.units.size()) {
    for (const ir::Index function : unit.plan.units[number])
      code += emit::function_definition(unit, function);
  }
  for (const emit::x64::Step& step : steps)
    code += emit::helper_definition(unit, step.name, step.body);
  return code;
}

std::vector<std::string> notes_on_giants(const ir::Module& module) {
  std::vector<std::string> notes;
  for (ir::Index i = 0; i < module.functions.size(); ++i) {
    const ir::Function& function = module.functions[i];
    if (!function.is_giant) continue;
    notes.push_back(fmt::format(
        "function {} {} is {}, because it would stall the C compiler; --disable-pass giants "
        "optimises it in one piece",
        i, ir::quote(function.name),
        function.tier == ir::Tier::Optimized ? "split into parts" : "not optimised"));
  }
  return notes;
}

// Any change to the module changes this data, so where there are units anyway it gets its own.
void add_debug_data(const emit::Plan& plan, Translation& translation) {
  std::vector<emit::Site> sites;
  for (std::string& unit : translation.units) {
    if (plan.options.lines == Lines::Source)
      unit = emit::resolve_marks(unit, plan.module.source, sites);
  }
  const bool stands_alone = plan.options.unit_count == 0 && plan.units.size() > 1;
  if (stands_alone) {
    const std::string mark = plan.module.portable ? "#define SMELT_PORTABLE\n" : "";
    translation.units.push_back(mark + "#include <smelt/code.h>\n");
    translation.is_unoptimized.push_back(true);
  }
  (stands_alone ? translation.units.back() : translation.units.front()) +=
      emit::bytes_definition(plan.options.name + "_debug_data", emit::debug_data(plan, sites));
}

}  // namespace

Translation emit_c(const ir::Module& module, const EmitOptions& options) {
  return emit::emit_with(module, options, [](emit::Unit&) { return ""; });
}

Translation emit::emit_with(const ir::Module& module, const EmitOptions& options,
                            const std::function<std::string(Unit&)>& ending) {
  if (module.initializer == ir::kNone) throw std::logic_error("emit_c needs optimize first");
  if (options.header_file.find_first_of("\"\r\n") != std::string::npos) {
    throw std::invalid_argument("a header's name cannot hold a quotation mark or a line break");
  }
  const emit::Plan plan(module, options);
  emit::Unit first(plan, 0);
  emit::x64::MachineCode machine = emit::x64::compile_module(first);
  const auto steps = share_out(machine.steps, plan);

  Translation translation = {.units = std::vector<std::string>(steps.size()),
                             .is_unoptimized = plan.is_unoptimized,
                             .object = std::move(machine.object),
                             .notes = notes_on_giants(module)};
  translation.is_unoptimized.resize(steps.size());
  std::mutex mutex;
  std::set<ir::Index> signatures;
  run_jobs(steps.size() - 1, module.threads, [&](std::size_t job) {
    const auto number = static_cast<ir::Index>(job + 1);
    emit::Unit unit(plan, number);
    translation.units[number] = unit.text(code_of(unit, number, steps[number]));
    const std::scoped_lock lock(mutex);
    signatures.insert(unit.signatures().begin(), unit.signatures().end());
  });

  std::string code = code_of(first, 0, steps[0]);
  code += emit::description(first);
  code += machine.assertions;
  if (!options.header_file.empty()) {
    emit::Api api = emit::typed_api(first);
    first.require_header('"' + options.header_file + '"');
    translation.header = std::move(api.header);
    code += api.definitions;
  }
  code += ending(first);
  signatures.insert(first.signatures().begin(), first.signatures().end());
  code += emit::signature_definitions(first, signatures);
  translation.units[0] = first.text(std::move(code));
  if (options.lines != Lines::Plain) add_debug_data(plan, translation);
  if (!options.data_file.empty()) translation.data = emit::data_bytes(module);
  return translation;
}

}  // namespace smelt
