// Every reason for which a script's command is skipped rather than failed.
#pragma once

#include <optional>
#include <string_view>

#include "translator/error.h"
#include "translator/ir/module.h"
#include "translator/read/script.h"

namespace smelt::wast {

// For a module that was refused with `error`, perhaps before the reader saw what the script tests.
std::optional<std::string_view> excuse_refusal(const ModuleError& error);

// For a module that was refused with `error`, although the script expects another class of refusal,
// with `message`.
std::optional<std::string_view> excuse_class(const read::ScriptModule& source,
                                             const ModuleError& error, std::string_view message);

// For a module that was accepted, although the script expects a refusal with `message`.
std::optional<std::string_view> excuse_acceptance(const read::ScriptModule& source,
                                                  const ir::Module& module,
                                                  std::string_view message);

}  // namespace smelt::wast
