// The specification's test scripts (.wast), read one command at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "translator/translator.h"

namespace smelt::read {

// An argument, or a pattern for a result.
struct ScriptValue {
  enum class Kind : std::uint8_t {
    Number,   // a scalar has one lane
    Null,     // (ref.null ...)
    Extern,   // (ref.extern N), with N as its one lane
    NonNull,  // (ref.func), (ref.extern), (ref.exn)
    Host,     // (ref.host N), which is that as an anyref
    Below,    // (ref.struct) and its like: any anyref of the type `heap`
  };
  enum class Nan : std::uint8_t { No, Canonical, Arithmetic };
  struct Lane {
    std::uint64_t bits = 0;
    Nan nan = Nan::No;
  };

  Kind kind = Kind::Number;
  ir::Type type = ir::Type::None;
  ir::Heap heap = ir::Heap::Any;
  unsigned lane_width = 64;  // in bits
  std::vector<Lane> lanes;
  std::string_view text;  // as in the script
};

struct ScriptModule {
  enum class Form : std::uint8_t { Text, Quote, Binary };

  Form form = Form::Text;
  std::string source;  // a text module starts on its line in the script
  std::size_t line = 0;

  // Throws ModuleError.
  [[nodiscard]] ir::Module read(const ReadOptions& options) const;
};

struct ScriptAction {
  bool is_get = false;   // else an invocation
  std::string instance;  // empty for the latest
  std::string name;
  std::vector<ScriptValue> arguments;
};

struct ScriptCommand {
  enum class Kind : std::uint8_t {
    Define,            // `module`, known as `id`
    Instantiate,       // `module` or else the one defined as `target`; the instance is `id`
    Register,          // the instance `target`, under the name `text`
    Act,               // `action`
    AssertReturn,      // `action` gives `results`
    AssertTrap,        // `action`, or else an instantiation, traps with the message `text`
    AssertException,   // `action` throws
    AssertUnlinkable,  // an instantiation fails with the message `text`
    AssertMalformed,   // `module`
    AssertInvalid,     // `module`
    Thread,      // `commands` run beside the rest, as `id`, and know the instances in `shared`
    Wait,        // for the thread `target`
    Unreadable,  // `text` says why
  };

  Kind kind = Kind::Unreadable;
  std::size_t line = 0;
  std::string id;
  std::string target;  // empty for the latest
  std::string text;
  std::optional<ScriptModule> module;
  std::optional<ScriptAction> action;
  std::vector<std::vector<ScriptValue>> results;  // each may match any of its patterns
  std::vector<std::string> shared;
  std::vector<ScriptCommand> commands;
};

// Never fails: what cannot be read becomes an Unreadable command. The result points into `text`.
std::vector<ScriptCommand> read_script(std::string_view text);

}  // namespace smelt::read
