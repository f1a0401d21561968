// The smelt command: picks a subcommand, and turns what it throws into a message and a status.
#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <new>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "cli/manual.h"
#include "support/error.h"
#include "support/file.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace smelt::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

struct Command {
  const char* name;
  const char* summary;
  int (*run)(Parser&);
};

int generate_command(Parser& parser);

constexpr std::array kCommands = {
    Command{"run", "Compile a module, or find it in the cache, and run it", run_command},
    Command{"build", "Compile a module into a stand-alone executable", build_command},
    Command{"profile", "Run a module, and save a profile to optimise it by", profile_command},
    Command{"translate", "Translate a module into C source and a header", translate_command},
    Command{"wasm2c", "Translate for a host that was written against stock wasm2c", wasm2c_command},
    Command{"inspect", "Show a module's features, imports, exports and sizes", inspect_command},
    Command{"targets", "List the machines that smelt can compile for", targets_command},
    Command{"wast", "Run specification test scripts", wast_command},
    Command{"bench", "Measure a module on smelt and on other runtimes", bench_command},
    Command{"cache", "Show or clear the cache", cache_command},
    Command{"generate", "Write the manual page, or the completions for a shell", generate_command},
};

int generate_command(Parser& parser) {
  const std::string what = join_words(parser.parse("man | bash | zsh | fish"));
  std::vector<Usage> commands;
  commands.reserve(kCommands.size());
  for (const Command& command : kCommands) {
    commands.push_back(Parser::describe(command.name, command.summary, command.run));
  }
  if (what == "man") {
    write_standard_output(manual_page(commands, SMELT_VERSION));
  } else if (what == "bash") {
    write_standard_output(bash_completions(commands));
  } else if (what == "zsh") {
    write_standard_output(zsh_completions(commands));
  } else if (what == "fish") {
    write_standard_output(fish_completions(commands));
  } else {
    throw UsageError("expected one of man, bash, zsh and fish");
  }
  return 0;
}

std::string overview() {
  std::string text =
      "smelt compiles WebAssembly to native code, through C.\n\n"
      "Usage: smelt COMMAND [OPTIONS] ...\n"
      "       smelt [OPTIONS] MODULE ...   is smelt run\n\nCommands:\n";
  for (const Command& command : kCommands) {
    text += fmt::format("  {:<11}{}\n", command.name, command.summary);
  }
  return text + "\n`smelt COMMAND --help` lists a command's options.\n";
}

void report(std::string_view message) {
  std::string text = "smelt: ";
  for (const std::string_view line : split(message, '\n')) text += printable(line) + '\n';
  std::fputs(text.c_str(), stderr);
}

// An option or a module in a command's place. Any other word is more likely a misspelt command.
bool implies_run(const std::string& word) {
  if (std::ranges::count(kCommands, word, &Command::name) != 0) return false;
  std::error_code missing;
  return word.starts_with('-') || word.find_first_of("./") != std::string::npos ||
         fs::is_regular_file(word, missing);
}

int dispatch(std::vector<std::string> words) {
  if (words.empty()) {
    std::fputs(overview().c_str(), stderr);
    return kWrongUsage;
  }
  if (words[0] == "help" && words.size() > 1) words = {words[1], "--help"};
  const std::string name = words[0];
  if (name == "help" || name == "--help" || name == "-h") {
    write_standard_output(overview());
    return 0;
  }
  if (name == "--version" || name == "-V") {
    write_standard_output("smelt " SMELT_VERSION "\n");
    return 0;
  }
  if (implies_run(name)) {
    words.insert(words.begin(), "run");
    return dispatch(std::move(words));
  }
  const auto* command = std::ranges::find(kCommands, name, &Command::name);
  if (command == kCommands.end()) {
    report(fmt::format("unknown command '{}'\n`smelt --help` lists the commands.", name));
    return kWrongUsage;
  }
  try {
    Parser parser(name, command->summary, {words.begin() + 1, words.end()});
    return command->run(parser);
  } catch (const HelpShown&) {
    return 0;
  } catch (const UsageError& error) {
    report(fmt::format("{}\n`smelt {} --help` shows the usage.", error.what(), name));
    return kWrongUsage;
  }
}

int run_and_report(int argc, char** argv) {
  try {
    catch_interrupts();
    return dispatch({argv + std::min(argc, 1), argv + argc});
  } catch (const Interrupted&) {
    die_if_interrupted();
  } catch (const Error& error) {
    report(error.what());
  } catch (const fs::filesystem_error& error) {
    report(fmt::format("{}: {}", error.path1().native(), error.code().message()));
  } catch (const std::bad_alloc&) {
    report("out of memory");
  } catch (const std::exception& error) {
    report(fmt::format("internal error, please report it: {}", error.what()));
  }
  return kFailure;
}

}  // namespace
}  // namespace smelt::cli

int main(int argc, char** argv) {
#ifdef M_ARENA_MAX
  // A pass frees a body on one thread that another allocated. With an arena for each thread that
  // room goes unused, and a large module takes a fifth more memory.
  mallopt(M_ARENA_MAX, 1);
#endif
  const int status = smelt::cli::run_and_report(argc, argv);
  smelt::die_if_interrupted();
  return status;
}
