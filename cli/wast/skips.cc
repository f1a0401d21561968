// Each excuse is tied to what a module holds, never to a script's name or line.
#include "cli/wast/skips.h"

#include <array>
#include <span>

namespace smelt::wast {
namespace {

struct Gap {
  std::string_view in_source;
  std::string_view in_message;
  std::string_view reason;
};

constexpr std::string_view kQuotedIdentifiers = "wabt's reader has no quoted identifiers";
constexpr std::string_view kOddAnnotations = "wabt's reader has only some forms of annotation";

// The message is the reader's.
constexpr std::array kWronglyRefused = {
    Gap{"$\"", "unexpected token $\"", kQuotedIdentifiers},
    Gap{"((@", "unexpected token", kOddAnnotations},
    Gap{"(@", "unexpected char", kOddAnnotations},
    Gap{"exn)", "unexpected token \"exn\"", "wabt's reader has no (ref exn) in text"},
    Gap{"(table i64", "must be <= (4294967295)", "wabt's reader has no table limits above 32 bits"},
};

// The message is the script's.
constexpr std::array kWronglyAccepted = {
    Gap{"$)", "empty identifier", "wabt's reader accepts an empty identifier"},
    Gap{"$(@", "empty identifier", "wabt's reader accepts an empty identifier"},
    Gap{"(@", "empty annotation id", "wabt's reader does not check an annotation's name"},
    Gap{"(@\"", "malformed UTF-8", "wabt's reader does not check an annotation's name"},
};

std::optional<std::string_view> find_gap(std::span<const Gap> gaps,
                                         const read::ScriptModule& source,
                                         std::string_view message) {
  if (source.form == read::ScriptModule::Form::Binary) return std::nullopt;
  for (const Gap& gap : gaps) {
    if (message.find(gap.in_message) != std::string_view::npos &&
        source.source.find(gap.in_source) != std::string::npos) {
      return gap.reason;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string_view> excuse_refusal(const read::ScriptModule& source,
                                               const ModuleError& error) {
  if (error.kind() == ModuleError::Kind::UsesGc) return kNeedsGc;
  return find_gap(kWronglyRefused, source, error.what());
}

std::optional<std::string_view> excuse_class(const read::ScriptModule& source,
                                             const ModuleError& error, std::string_view message) {
  if (class_of(error) == ErrorClass::Invalid && message == "i32 constant out of range" &&
      source.source.starts_with("(memory ")) {
    return "obsolete: in WebAssembly 3.0 a limit above 32 bits is invalid, not malformed";
  }
  return excuse_refusal(source, error);
}

std::optional<std::string_view> excuse_acceptance(const read::ScriptModule& source,
                                                  const ir::Module& module,
                                                  std::string_view message) {
  if ((message == "multiple memories" && module.memories.size() > 1) ||
      (message == "multiple tables" && module.tables.size() > 1)) {
    return "obsolete: WebAssembly 3.0 allows several memories and tables";
  }
  return find_gap(kWronglyAccepted, source, message);
}

}  // namespace smelt::wast
