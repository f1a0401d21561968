// smelt translate: a module in, C source and a header out.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/options.h"
#include "support/error.h"
#include "support/file.h"
#include "targets/standalone.h"
#include "translator/translator.h"

namespace smelt::cli {
namespace {

using Files = std::vector<targets::SourceFile>;

constexpr unsigned kMostUnits = 1024;

struct Output {
  std::string path = "-";
  std::string name;
  unsigned units = 1;
  std::string standalone;  // a directory
  bool source_lines = false;

  [[nodiscard]] bool has_header() const { return !is_stream(path); }

  [[nodiscard]] fs::path header() const { return fs::path(path).replace_extension(".h"); }

  // NAME.c, NAME-1.c, NAME-2.c and so on.
  [[nodiscard]] std::string unit_name(std::size_t number) const {
    const fs::path first = fs::path(path).filename();
    if (number == 0) return first;
    return fmt::format("{}-{}{}", first.stem().native(), number, first.extension().native());
  }

  void write(std::string_view text) const {
    if (is_standard_output(path)) {
      write_standard_output(text);
    } else {
      write_file_atomically(path, text);
    }
  }
};

void check_names(const Output& output) {
  check_prefix(output.name);
  if (!output.has_header()) return;
  if (output.header() == output.path) throw UsageError("-o names the C file, not its header");
  check_includable(output.header().filename().native(), "a C file");
}

// Checks the options against each other, and names the files of a stand-alone directory.
void settle(Output& output, const std::string& operand, bool emit_ir) {
  if (output.units < 1 || output.units > kMostUnits) {
    throw UsageError(fmt::format("--units is from 1 to {}", kMostUnits));
  }
  if (emit_ir) {
    if (output.units == 1 && output.standalone.empty()) return;
    throw UsageError("--emit-ir writes no C, so it takes neither --units nor --standalone");
  }
  check_names(output);
  if (!output.standalone.empty()) {
    if (output.path != "-") throw UsageError("with --standalone, --name names the files, not -o");
    if (output.name.empty()) {
      output.name = operand == "-" ? "wasm" : c_prefix(fs::path(operand).stem().native());
    }
    output.path = fs::path(output.standalone) / (output.name + ".c");
    targets::check_standalone_directory(output.standalone);
  }
  if (output.units > 1 && !output.has_header()) {
    throw UsageError("--units writes several files, so it needs -o NAME.c or --standalone");
  }
}

Translation emit(const ir::Module& module, const Output& output, const std::string& origin) {
  EmitOptions options = {.origin = origin,
                         .lines = output.source_lines ? Lines::Source : Lines::Plain};
  if (output.has_header()) {
    options.name = c_prefix(output.header().stem().native());
    options.header_file = output.header().filename();
  }
  if (!output.name.empty()) options.name = output.name;
  if (output.units > 1) options.unit_count = output.units;
  return emit_c(module, options);
}

Files files_of(Translation translation, const Output& output) {
  Files files;
  for (std::size_t i = 0; i < translation.units.size(); ++i) {
    files.push_back({output.unit_name(i), std::move(translation.units[i])});
  }
  files.push_back({output.header().filename(), std::move(translation.header)});
  return files;
}

bool uses_wasi(const ir::Module& module) {
  return std::ranges::any_of(module.imports, [](const ir::Import& import) {
    return import.module == "wasi" || import.module.starts_with("wasi_");
  });
}

// No file changes unless all could be written.
void write_all(const Files& files, const Output& output, const Input& input) {
  const fs::path directory = fs::path(output.path).parent_path();
  for (const targets::SourceFile& file : files)
    input.check_not_overwritten_by(directory / file.name);
  PendingFiles pending;
  for (const targets::SourceFile& file : files) {
    if (!output.standalone.empty()) make_directories((directory / file.name).parent_path());
    pending.add(directory / file.name, file.text);
  }
  pending.commit();
}

}  // namespace

int translate_command(Parser& parser) {
  Output output;
  bool emit_ir = false;
  PassOptions passes;
  TargetOptions target;
  parser.option("-o,--output", "NAME.c", "Write this and NAME.h (default standard output)",
                output.path);
  parser.option("-n,--name", "PREFIX", "The prefix of the C names (default NAME)", output.name);
  parser.option("--units", "COUNT", "Split the C into NAME.c, NAME-1.c and so on (default 1)",
                output.units);
  parser.option("--standalone", "DIR", "Write the C here, with its runtime and a Makefile",
                [&output](const std::string& directory) {
                  if (directory.empty()) throw UsageError("--standalone needs a directory");
                  output.standalone = directory;
                });
  parser.flag("-g", "Give the C the source's lines, for a debugger and for backtraces",
              output.source_lines);
  parser.flag("--emit-ir", "Write the IR after the passes, and no C", emit_ir);
  target.add_to(parser);
  add_pass_options(parser, passes);
  add_callbacks_option(parser, passes.optimize);
  parser.flag("--trap-unknown-imports",
              "Let imported functions that the host leaves out trap when called",
              passes.optimize.traps_unknown_imports);
  const std::string operand = only_module(parser.parse("MODULE"));
  const targets::System system = target.choose(passes.optimize).target->system;
  settle(output, operand, emit_ir);
  passes.read_profiles();

  const Input input(operand);
  input.check_not_overwritten_by(output.path);
  Translation translation;
  targets::Standalone standalone = {.name = output.name, .system = system};
  input.attribute_errors([&] {
    ir::Module module = input.read(passes.renames);
    run_passes(module, passes);
    translation = emit_ir ? Translation{.units = {print_ir(module)}}
                          : emit(module, output, input.origin(passes));
    standalone.uses_gc = module.uses_gc();
    standalone.uses_wasi = uses_wasi(module) && system != targets::System::None;
  });

  if (emit_ir || !output.has_header()) {
    output.write(translation.units.front());
    return 0;
  }
  Files files = files_of(std::move(translation), output);
  if (!output.standalone.empty()) {
    standalone.clang_flags = target.cflags(targets::Family::Clang);
    standalone.gcc_flags = target.cflags(targets::Family::Gcc);
    standalone.zig_flags = target.cflags(targets::Family::Zig);
    std::ranges::move(standalone_files(standalone, files), std::back_inserter(files));
  }
  write_all(files, output, input);
  return 0;
}

}  // namespace smelt::cli
