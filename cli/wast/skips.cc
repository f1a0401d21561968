// Each excuse is tied to what a module holds, never to a script's name or line.
#include "cli/wast/skips.h"

#include <array>

#include "translator/read/text.h"

namespace smelt::wast {
namespace {

struct Gap {
  std::string_view in_source;
  std::string_view in_message;
  std::string_view reason;
};

// The message is the script's.
constexpr std::array kWronglyAccepted = {
    Gap{"$)", "empty identifier", "wabt's reader accepts an empty identifier"},
    Gap{"$(@", "empty identifier", "wabt's reader accepts an empty identifier"},
    Gap{"(@", "empty annotation id", "wabt's reader does not check an annotation's name"},
    Gap{"(@\"", "malformed UTF-8", "wabt's reader does not check an annotation's name"},
};

}  // namespace

std::optional<std::string_view> excuse_refusal(const ModuleError& error) {
  if (std::string_view(error.what()).find(read::kInstallAssembler) == std::string_view::npos)
    return std::nullopt;
  return "wabt cannot read the text, and no other assembler is installed";
}

std::optional<std::string_view> excuse_class(const read::ScriptModule& source,
                                             const ModuleError& error, std::string_view message) {
  if (class_of(error) == ErrorClass::Invalid && message == "i32 constant out of range" &&
      source.source.starts_with("(memory ")) {
    return "obsolete: in WebAssembly 3.0 a limit above 32 bits is invalid, not malformed";
  }
  return excuse_refusal(error);
}

std::optional<std::string_view> excuse_acceptance(const read::ScriptModule& source,
                                                  const ir::Module& module,
                                                  std::string_view message) {
  if ((message == "multiple memories" && module.memories.size() > 1) ||
      (message == "multiple tables" && module.tables.size() > 1)) {
    return "obsolete: WebAssembly 3.0 allows several memories and tables";
  }
  for (const Gap& gap : kWronglyAccepted) {
    if (source.form != read::ScriptModule::Form::Binary && message.starts_with(gap.in_message) &&
        source.source.find(gap.in_source) != std::string::npos) {
      return gap.reason;
    }
  }
  return std::nullopt;
}

}  // namespace smelt::wast
