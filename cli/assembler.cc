#include "cli/assembler.h"

#include <fmt/format.h>

#include <cstdlib>
#include <regex>

#include "support/error.h"
#include "support/file.h"
#include "support/prefix.h"
#include "support/process.h"
#include "support/temp_dir.h"

namespace smelt::cli {
namespace {

// wasm-tools comes first, since wasm-as writes the code anew instead of just encoding it.
std::optional<fs::path> find_assembler() {
  if (const char* chosen = std::getenv("SMELT_ASSEMBLER"); chosen != nullptr && *chosen != '\0') {
    if (std::string_view(chosen) == "none") return std::nullopt;
    if (auto program = find_program(chosen)) return program;
    throw Error(fmt::format("cannot find the assembler '{}', from SMELT_ASSEMBLER", chosen));
  }
  for (const std::string name : {"wasm-tools", "wasm-as"}) {
    if (auto program = find_program(name)) return program;
    if (auto beside = find_program((install_prefix() / "bin" / name).native())) return beside;
  }
  return std::nullopt;
}

// Each prints the cause in one line, and the place as LINE:COLUMN after the file's name or "Fatal".
[[noreturn]] void refuse(const std::string& printed) {
  constexpr std::size_t kEnough = 2000;
  const std::string head = printed.substr(0, kEnough);
  std::smatch place, cause;
  std::regex_search(head, place, std::regex(R"((?:\.wat:|Fatal: )(\d+:\d+))"));
  std::regex_search(head, cause, std::regex("error: (.*)"));
  throw ModuleError(ModuleError::Kind::Malformed, place.str(1),
                    cause.empty() ? head.substr(0, head.find('\n')) : cause.str(1));
}

std::optional<std::string> assemble(std::string_view text) {
  const std::optional<fs::path> program = find_assembler();
  if (!program) return std::nullopt;
  const TempDir folder;
  const fs::path source = folder / "module.wat";
  const fs::path binary = folder / "module.wasm";
  write_file(source, text);
  std::vector<std::string> command = {*program, "parse"};
  if (program->filename().native().starts_with("wasm-as"))
    command = {*program, "--all-features", "--debuginfo", "--validate=none"};
  command.insert(command.end(), {source, "-o", binary});
  const ProcessResult result = run_process(command);
  if (result.exit_code == 1) refuse(result.err);
  if (!result.ok()) throw Error(fmt::format("{} {}", program->native(), result.ending()));
  return read_file(binary);
}

}  // namespace

ReadOptions read_options() { return {.assembler = assemble}; }

}  // namespace smelt::cli
