// Walks a script, keeping track of what each name stands for.
//
// A module that cannot be used still gets its names, with the reason attached. Every command that
// comes to depend on it, through an invocation or an import, is set aside for the same reason.
#include "cli/wast/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>

#include "cli/wast/skips.h"
#include "cli/wast/values.h"
#include "support/text.h"

namespace smelt::wast {
namespace {

using read::ScriptCommand;
using read::ScriptModule;
using read::ScriptValue;
using Command = ScriptCommand::Kind;

// Why a command cannot be carried out. It is thrown, and recorded for the command.
class Obstacle : public std::runtime_error {
 public:
  static Obstacle skip(std::string_view reason) { return {std::string(reason), true}; }
  static Obstacle failure(const std::string& reason) { return {reason, false}; }

  [[nodiscard]] bool is_skip() const { return is_skip_; }

 private:
  Obstacle(const std::string& reason, bool is_skip)
      : std::runtime_error(reason), is_skip_(is_skip) {}

  bool is_skip_;
};

struct Export {
  ir::Kind kind = ir::Kind::Func;
  ir::Signature type;  // a global's type is its one result
  std::string type_text;
};

struct Definition {
  std::size_t number = 0;
  std::vector<std::string> imported_modules;
  std::map<std::string, Export> exports;
};

// A definition or an instance.
struct Entity {
  std::shared_ptr<const Definition> definition;
  std::size_t instance = 0;
  std::optional<Obstacle> obstacle;
};

// The empty name is the latest.
using Scope = std::map<std::string, Entity>;

const Entity& look_up(const Scope& scope, const std::string& id) {
  const auto found = scope.find(id);
  if (found != scope.end()) return found->second;
  throw Obstacle::failure(id.empty() ? "there is no module yet" : "there is no module " + id);
}

Entity usable(Entity entity) {
  if (entity.obstacle) throw Obstacle(*entity.obstacle);
  return entity;
}

std::string encode_name(std::string_view name) {
  std::string text = fmt::format("{:x}", name.size());
  for (const char c : name) text += fmt::format(" {:x}", static_cast<unsigned char>(c));
  return text;
}

std::string describe_refusal(const ScriptModule& module, const ModuleError& error) {
  std::string place = error.place();
  if (module.form == ScriptModule::Form::Text && place.find(':') != std::string::npos) {
    std::size_t line = 0;
    std::from_chars(place.data(), place.data() + place.size(), line);
    place = fmt::format("line {}", module.line + line - 1);
  }
  return fmt::format("the module was refused as {}{}{}: {}", name_of(class_of(error)),
                     place.empty() ? "" : " at ", place, error.what());
}

// A fault in smelt fails its command, whatever that expects, and the script goes on.
std::string describe_fault(const std::exception& error) {
  return fmt::format("{}: {}", name_of(class_of(error)), error.what());
}

Definition outline(const ir::Module& module) {
  Definition definition;
  for (const ir::Import& import : module.imports) {
    definition.imported_modules.push_back(import.module);
  }
  for (const ir::Export& item : module.exports) {
    Export& entry = definition.exports[item.name];
    entry.kind = item.kind;
    entry.type_text = describe(module, item.kind, item.index);
    if (item.kind == ir::Kind::Func) entry.type = module.signature_of(item.index);
    if (item.kind == ir::Kind::Global) entry.type.results = {module.globals[item.index].type};
    // The host needs to know only which references are anyrefs.
    for (ir::ValueType& result : entry.type.results) {
      if (result.is_reference()) result.heap = module.types.top_of(result);
    }
  }
  return definition;
}

class Planner {
 public:
  Planner(ReadOptions reading, OptimizeOptions options)
      : reading_(std::move(reading)), options_(std::move(options)) {}

  void add(const ScriptCommand& command) {
    try {
      carry_out(command);
    } catch (const Obstacle& obstacle) {
      Report& report = plan_.report;
      (obstacle.is_skip() ? report.skips : report.failures)
          .push_back({command.line, obstacle.what()});
    } catch (const std::exception& error) {
      plan_.report.failures.push_back({command.line, describe_fault(error)});
    }
  }

  void add_all(const std::vector<ScriptCommand>& commands) {
    for (const ScriptCommand& command : commands) add(command);
    while (!threads_.empty()) wait_for(0);
  }

  Plan finish() && { return std::move(plan_); }

 private:
  void carry_out(const ScriptCommand& command) {
    if (command.kind == Command::Unreadable) throw Obstacle::failure(command.text);
    if (command.action) {
      act(command, *command.action);
    } else if (command.kind == Command::Thread) {
      start_thread(command);
    } else if (command.kind == Command::Wait) {
      const auto found = std::ranges::find(threads_, command.target,
                                           [](const Thread& it) { return it.command->id; });
      if (found == threads_.end()) throw Obstacle::failure("there is no thread " + command.target);
      wait_for(found - threads_.begin());
    } else if (command.kind == Command::Register) {
      add_registration(command, command.text, look_up(instances_, command.target));
    } else if (command.module && (command.kind == Command::AssertMalformed ||
                                  command.kind == Command::AssertInvalid)) {
      expect_refusal(command, *command.module);
    } else {
      define_or_instantiate(command);
    }
  }

  void add_step(const ScriptCommand& command, std::string request) {
    plan_.steps.push_back({&command, std::move(request), {}});
  }

  // ---- Threads ----

  struct Thread {
    const ScriptCommand* command;
    std::vector<Step> steps;
  };

  // It starts with no names but those that it shares. Its steps are answered when it is waited for.
  void start_thread(const ScriptCommand& command) {
    Scope shared;
    for (const std::string& id : command.shared) shared[id] = look_up(instances_, id);
    auto outer = std::tuple(std::exchange(plan_.steps, {}), std::exchange(threads_, {}),
                            std::exchange(definitions_, {}), std::exchange(instances_, shared),
                            std::exchange(registry_, {}));
    add_all(command.commands);
    Thread thread = {&command, std::move(plan_.steps)};
    std::tie(plan_.steps, threads_, definitions_, instances_, registry_) = std::move(outer);

    std::string requests;
    for (Step& step : thread.steps) requests += std::exchange(step.request, {}) + ' ';
    add_step(command, fmt::format("thread {:x} {}", requests.size() + 1, requests));
    threads_.push_back(std::move(thread));
  }

  void wait_for(std::ptrdiff_t position) {
    const auto thread = threads_.begin() + position;
    std::ranges::move(thread->steps, std::back_inserter(plan_.steps));
    add_step(*thread->command, fmt::format("wait {:x}", position));
    threads_.erase(thread);
  }

  // ---- Modules and actions ----

  // The wording is free, but only a refusal of the expected class counts.
  void expect_refusal(const ScriptCommand& command, const ScriptModule& source) {
    const ErrorClass expected =
        command.kind == Command::AssertMalformed ? ErrorClass::Malformed : ErrorClass::Invalid;
    try {
      const ir::Module module = source.read(reading_);
      if (const auto excuse = excuse_acceptance(source, module, command.text))
        throw Obstacle::skip(*excuse);
      throw Obstacle::failure(
          fmt::format("the module was accepted; expected \"{}\"", command.text));
    } catch (const ModuleError& error) {
      // A gap in the reader can keep a module from being validated, but not from being malformed.
      const bool may_be_gap = expected == ErrorClass::Invalid && excuse_refusal(error);
      if (class_of(error) == expected && !may_be_gap) {
        ++plan_.report.passed;
        return;
      }
      if (const auto excuse = excuse_class(source, error, command.text))
        throw Obstacle::skip(*excuse);
      throw Obstacle::failure(fmt::format("{}; expected {}, \"{}\"",
                                          describe_refusal(source, error), name_of(expected),
                                          command.text));
    }
  }

  std::shared_ptr<const Definition> translate(const ScriptModule& source) {
    ir::Module module = source.read(reading_);
    Definition definition = outline(module);
    definition.number = plan_.modules.size();
    optimize(module, options_);
    EmitOptions options;
    options.name = fmt::format("m{}", definition.number);
    options.shares_file = true;
    Translation translation = emit_c(module, options);
    plan_.modules.push_back(std::move(translation.units.front()));
    if (!translation.object.empty()) plan_.objects.push_back(std::move(translation.object));
    return std::make_shared<Definition>(std::move(definition));
  }

  Entity define(const ScriptModule& source) {
    try {
      std::shared_ptr<const Definition>& known = translated_[{source.form, source.source}];
      if (!known) known = translate(source);
      return {.definition = known};
    } catch (const ModuleError& error) {
      const auto excuse = excuse_refusal(error);
      return {.obstacle = excuse ? Obstacle::skip(*excuse)
                                 : Obstacle::failure(describe_refusal(source, error))};
    } catch (const std::exception& error) {
      return {.obstacle = Obstacle::failure(describe_fault(error))};
    }
  }

  void add_registration(const ScriptCommand& command, const std::string& name,
                        const Entity& instance) {
    registry_[name] = instance;
    add_step(command,
             fmt::format("register {:x} {}", usable(instance).instance, encode_name(name)));
  }

  // Wasmtime's scripts import from "M" what is known as $M, without registering it.
  void register_by_id(const ScriptCommand& command, const std::string& name) {
    const auto named = instances_.find('$' + name);
    if (named != instances_.end() && !named->second.obstacle && !registry_.contains(name) &&
        name != "spectest")
      add_registration(command, name, named->second);
  }

  Entity instantiate(const ScriptCommand& command, Entity entity) {
    if (entity.obstacle) return entity;
    for (const std::string& name : entity.definition->imported_modules) {
      if (command.kind == Command::Instantiate) register_by_id(command, name);
      const auto provider = registry_.find(name);
      if (provider != registry_.end() && provider->second.obstacle) return provider->second;
    }
    entity.instance = plan_.instance_count++;
    add_step(command, fmt::format("new {:x} {:x}", entity.definition->number, entity.instance));
    return entity;
  }

  void define_or_instantiate(const ScriptCommand& command) {
    const bool binds = command.kind == Command::Define || command.kind == Command::Instantiate;
    Entity entity =
        command.module ? define(*command.module) : look_up(definitions_, command.target);
    if (binds && command.module) definitions_[command.id] = definitions_[""] = entity;
    if (command.kind != Command::Define) {
      entity = instantiate(command, entity);
      if (binds) instances_[command.id] = instances_[""] = entity;
    }
    usable(entity);
  }

  void act(const ScriptCommand& command, const read::ScriptAction& action) {
    const Entity instance = usable(look_up(instances_, action.instance));
    const auto found = instance.definition->exports.find(action.name);
    if (found == instance.definition->exports.end() ||
        found->second.kind != (action.is_get ? ir::Kind::Global : ir::Kind::Func)) {
      throw Obstacle::failure(fmt::format("the module exports no {} \"{}\"",
                                          action.is_get ? "global" : "function",
                                          printable(action.name)));
    }
    const ir::Signature& type = found->second.type;
    if (!std::ranges::equal(action.arguments, type.params, can_pass)) {
      throw Obstacle::failure("the arguments do not suit " + found->second.type_text);
    }

    Step step = {.command = &command};
    step.request = fmt::format("{} {:x} {}", action.is_get ? "get" : "invoke", instance.instance,
                               encode_name(action.name));
    if (!action.is_get) {
      step.request += fmt::format(" {:x}", action.arguments.size());
      for (const ScriptValue& argument : action.arguments) {
        const Bits bits = to_bits(argument);
        step.request +=
            fmt::format(" {} {:x} {:x}",
                        argument.kind == ScriptValue::Kind::Host ? 'a' : type_letter(argument.type),
                        bits[0], bits[1]);
      }
      step.request += fmt::format(" {:x}", type.results.size());
    }
    for (const ir::ValueType& result : type.results) {
      step.request += {' ', result.heap == ir::Heap::Any ? 'a' : type_letter(result.type)};
      step.result_types.push_back(result.type);
    }
    plan_.steps.push_back(std::move(step));
  }

  ReadOptions reading_;
  OptimizeOptions options_;
  Plan plan_;
  Scope definitions_;
  Scope instances_;
  Scope registry_;
  std::vector<Thread> threads_;  // that have yet to be waited for
  std::map<std::pair<ScriptModule::Form, std::string_view>, std::shared_ptr<const Definition>>
      translated_;
};

}  // namespace

Plan plan_script(const std::vector<ScriptCommand>& commands, const ReadOptions& reading,
                 const OptimizeOptions& options) {
  Planner planner(reading, options);
  planner.add_all(commands);
  return std::move(planner).finish();
}

}  // namespace smelt::wast
