// smelt bench: measures a module, or whole suites, on smelt and on every other runtime it finds.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "bench/harness.h"
#include "bench/report/report.h"
#include "cli/assembler.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "support/error.h"
#include "support/file.h"
#include "support/temp_dir.h"
#include "support/text.h"
#include "targets/cache.h"
#include "targets/compiler.h"
#include "translator/read/text.h"
#include "translator/translator.h"

namespace smelt::cli {
namespace {

using bench::Words;

constexpr std::string_view kBinaryMagic("\0asm", 4);
constexpr unsigned kMostRepetitions = 100'000;

struct BenchOptions {
  std::string native;
  Words suites;
  Words programs;
  Words builds;
  Words runtimes;
  Words runtime_files;
  Words variants;
  std::string compiler;
  bench::Settings settings;

  std::string load;
  std::string json;
  std::string markdown;
  std::string html;
  std::string svg;
  std::string compare;
  bool fail_on_regression = false;
  bool detail = false;
  bool median = false;
  bench::ReportOptions report;
};

void add_list(Parser& parser, const char* name, const char* help, Words& target) {
  parser.option(name, "A,B", help, [&target](const std::string& value) {
    for (const std::string_view item : split(value, ',')) target.emplace_back(trim(item));
  });
}

void add_path(Parser& parser, const char* name, const char* value, const char* help,
              fs::path& target) {
  parser.option(name, value, help, [&target](const std::string& path) { target = path; });
}

// A positive number, in units of `unit`.
void add_amount(Parser& parser, const char* name, const char* value, const char* help, double unit,
                double& target) {
  const std::string usual = std::isinf(target) ? "no limit" : fmt::format("{:g}", target / unit);
  parser.option(
      name, value, fmt::format("{} (default {})", help, usual),
      [=, &target](const std::string& text) {
        char* end = nullptr;
        const double number = std::strtod(text.c_str(), &end);
        if (*end != '\0' || !(number > 0) || number > 1e9) {
          throw UsageError(fmt::format("{} needs a positive number, not '{}'", name, text));
        }
        target = number * unit;
      });
}

void declare_subject(Parser& parser, BenchOptions& options) {
  parser.group("What to measure");
  parser.option("--native", "EXE", "The same program built natively, as the baseline",
                options.native);
  add_path(parser, "--dir", "DIR", "The one folder that guests get, as . (default an empty one)",
           options.settings.directory);
  add_path(parser, "--input", "FILE", "The guests' standard input", options.settings.input);
  parser.option("--suite", "DIR", "A built suite, instead of a module", options.suites);
  add_list(parser, "--programs", "A suite's programs or groups; * and ? match", options.programs);
  add_list(parser, "--builds", "A suite's WebAssembly builds", options.builds);
  add_list(parser, "--runtimes", "The runtimes; `default` stands for the usual ones",
           options.runtimes);
  parser.option("--runtimes-file", "FILE", "Add or change runtimes", options.runtime_files);
  parser.option("--variant", "OPTIONS", "Add a row for smelt with these build options",
                options.variants);
  parser.option("--cc", "COMMAND", "The C compiler for smelt and wasm2c", options.compiler);
}

void declare_method(Parser& parser, bench::Settings& settings) {
  parser.group("Method");
  parser.option("-n,--repetitions", "COUNT",
                fmt::format("Samples to keep of each cell (default {})", settings.repetitions),
                settings.repetitions);
  parser.option("--budget", "SECONDS", "Take fewer samples rather than go on for longer",
                settings.budget);
  add_amount(parser, "--timeout", "SECONDS", "For one run", 1, settings.timeout);
  add_amount(parser, "--compile-timeout", "SECONDS", "For one compile", 1,
             settings.compile_timeout);
  add_amount(parser, "--sample-time", "MS", "The native length of a suite's samples", 1e-3,
             settings.sample_time);
  add_amount(parser, "--longest-iteration", "MS", "Leave out a suite's programs that take longer",
             1e-3, settings.longest_iteration);
  parser.flag("--quiet", "Pin runs to one core, with no address randomisation", settings.quiet);
  parser.flag("--ignore-output", "Check only the exit status, for output that varies",
              [&settings] { settings.check_output = false; });
  parser.option("--seed", "NUMBER", "Of the shuffled order", settings.seed);
  parser.option("-j,--jobs", "COUNT", "Compilers to run at once (default all cores)",
                settings.jobs);
  add_path(parser, "--cache", "DIR", "Where compiled modules and unfinished runs are kept",
           settings.cache);
  parser.flag("--fresh", "Do not resume an unfinished run",
              [&settings] { settings.resume = false; });
}

void declare_output(Parser& parser, BenchOptions& options) {
  parser.group("Output");
  parser.flag("--detail", "Also print a line for each program", options.detail);
  parser.flag("--median", "Report the median of the samples, not the least", options.median);
  add_amount(parser, "--noise", "PERCENT", "What counts as noise in one program's time", 0.01,
             options.report.noise);
  parser.option("--rival", "RUNTIME", "The runtime to set smelt against (default wasm2c)",
                options.report.rival);
  parser.option("--json", "FILE", "Save every sample", options.json);
  parser.option("--markdown", "FILE", "Write the report as Markdown", options.markdown);
  parser.option("--html", "FILE", "Write the report as one page, with charts", options.html);
  parser.option("--svg", "FILE", "Write the first chart", options.svg);
  parser.option("--load", "FILE", "Report on saved samples instead of measuring", options.load);
  parser.option("--compare", "FILE", "Show what changed since these saved samples",
                options.compare);
  parser.flag("--fail-on-regression", "Exit with status 1 if the comparison finds one",
              options.fail_on_regression);
}

// A run can take many minutes, so all that can be found wrong is found before it.
void check_options(const BenchOptions& options, const Words& operands) {
  const int subjects =
      int{!operands.empty()} + int{!options.suites.empty()} + int{!options.load.empty()};
  if (subjects == 0) throw UsageError("no module was given");
  if (subjects > 1) throw UsageError("give only one of a module, --suite and --load");
  if (!options.native.empty() && operands.empty()) throw UsageError("--native needs a module");
  if (options.fail_on_regression && options.compare.empty()) {
    throw UsageError("--fail-on-regression needs --compare");
  }
  const bench::Settings& settings = options.settings;
  if (settings.repetitions == 0 || settings.repetitions > kMostRepetitions) {
    throw UsageError(fmt::format("--repetitions is from 1 to {}", kMostRepetitions));
  }
  if (!settings.directory.empty() && !fs::is_directory(settings.directory)) {
    throw Error(settings.directory.native() + ": not a folder");
  }
  if (access(settings.input.c_str(), R_OK) != 0) {
    throw os_error(settings.input.native(), "cannot read", errno);
  }
  for (const std::string& output : {options.json, options.markdown, options.html, options.svg}) {
    std::error_code missing;
    if (output.empty() || fs::is_other(output, missing)) continue;
    if (fs::is_directory(output, missing)) throw os_error(output, "cannot write", EISDIR);
    if (access(fs::absolute(output).parent_path().c_str(), W_OK) != 0) {
      throw os_error(output, "cannot write", errno);
    }
    if (!operands.empty() && fs::equivalent(operands[0], output, missing)) {
      throw Error(output + ": the output would replace the module itself");
    }
  }
}

// All that follows the module is the guest's. A `--` says that the user knows.
void warn_of_late_options(const Words& operands) {
  const Usage usage = Parser::describe("bench", "", bench_command);
  for (std::size_t i = 1; i < operands.size() && operands[i] != "--"; ++i) {
    const std::string name = operands[i].substr(0, operands[i].find('='));
    const auto has_name = [&](auto& option) { return std::ranges::count(option.names, name) != 0; };
    if (std::ranges::none_of(usage.options, has_name)) continue;
    fmt::print(
        stderr,
        "smelt: warning: {0} comes after the module, so it goes to the guest and not to smelt "
        "bench\n"
        "  Put {0} before the module. If it is meant for the guest, put -- before the module.\n",
        name);
  }
}

void warn_of_unused_native(const std::vector<bench::Runtime>& runtimes) {
  for (const bench::Runtime& runtime : runtimes) {
    if (std::ranges::count(runtime.builds, bench::kNativeBuild) != 0) return;
  }
  fmt::print(stderr,
             "smelt: warning: --native is ignored, because --runtimes leaves out `native`\n"
             "  Add it to the list, as in --runtimes native,smelt.\n");
}

// Every runtime gets a binary copy in `work`, whatever form the module came in.
bench::Workload module_workload(const Words& operands, const std::string& native,
                                const fs::path& work) {
  const Input input(operands[0]);
  const std::string name = fs::path(input.name()).stem();
  const fs::path copy = fs::absolute(work / (name + ".wasm"));
  input.attribute_errors([&] {
    read_module(input.bytes(), read_options());
    const bool binary = input.bytes().starts_with(kBinaryMagic);
    write_file(copy,
               binary ? input.bytes() : read::assemble(input.bytes(), read_options().assembler));
  });
  bench::Module module = {name, {{"wasm", copy}}};
  if (!native.empty()) {
    const std::optional<fs::path> program = find_program(fs::absolute(native).native());
    if (!program) throw Error(native + ": not an executable file");
    module.files.emplace(bench::kNativeBuild, *program);
  }
  return {{"wasm"}, {module}, {{name, name, 0, false, {operands.begin() + 1, operands.end()}}}};
}

std::vector<bench::Runtime> choose_runtimes(const BenchOptions& options) {
  std::vector<bench::Runtime> known;
  bench::read_runtimes(options.settings.data / "runtimes.ini", known);
  for (const std::string& file : options.runtime_files) bench::read_runtimes(file, known);
  std::vector<bench::Runtime> chosen = bench::select_runtimes(known, options.runtimes);
  for (const std::string& variant : options.variants) {
    bench::Runtime runtime = bench::select_runtimes(known, {"smelt"})[0];
    runtime.name += ' ' + variant;
    runtime.options = split_words(variant);
    chosen.push_back(std::move(runtime));
  }
  return chosen;
}

bench::Results measure(BenchOptions& options, const Words& operands) {
  const fs::path smelt = own_executable();
  const fs::path share = smelt.parent_path().parent_path() / "share/smelt";
  bench::Settings& settings = options.settings;
  settings.data = share / "bench";
  if (settings.cache.empty()) settings.cache = targets::Cache::default_root() += "-bench";

  const TempDir work;
  bench::Workload workload;
  if (!operands.empty()) workload = module_workload(operands, options.native, work.path());
  for (const std::string& suite : options.suites) bench::read_suite(suite, workload);
  select_programs(workload, options.programs);
  select_builds(workload, options.builds);
  const std::vector<bench::Runtime> runtimes = choose_runtimes(options);
  if (!options.native.empty()) warn_of_unused_native(runtimes);
  return bench::measure(workload, runtimes,
                        {{"smelt", {smelt}},
                         {"cc", targets::find_compiler(options.compiler)},
                         {"data", {settings.data}},
                         {"simde", {share / "third-party"}}},
                        settings);
}

void write_files(const bench::Document& document, const BenchOptions& options) {
  if (!options.markdown.empty()) write_file_atomically(options.markdown, render_markdown(document));
  if (!options.html.empty()) write_file_atomically(options.html, render_html(document));
  if (options.svg.empty()) return;
  const auto charted =
      std::ranges::find_if(document, [](auto& s) { return !s.chart.bars.empty(); });
  if (charted == document.end()) throw Error(options.svg + ": there is nothing to chart");
  write_file_atomically(options.svg, render_svg(charted->chart));
}

// Another runtime's failure is a finding. smelt's own, or the baseline's, fails the command.
void check_own_rows(const bench::Results& results) {
  for (const bench::ProgramResult& program : results.programs) {
    for (const auto& [row, cell] : program.cells) {
      if (cell.verdict.ok() || (!bench::is_smelt(row.runtime) && row != results.baseline)) continue;
      throw Error(fmt::format("{} on {}: {}: {}", program.name, row.runtime,
                              status_name(cell.verdict.status), cell.verdict.reason));
    }
  }
}

}  // namespace

int bench_command(Parser& parser) {
  BenchOptions options;
  declare_subject(parser, options);
  declare_method(parser, options.settings);
  declare_output(parser, options);
  const Words operands = parser.parse("MODULE [ARGUMENTS...]", Operands::EndOptions);
  check_options(options, operands);
  if (parser.escaped_operands() == 0) warn_of_late_options(operands);
  std::optional<bench::Results> earlier;
  if (!options.compare.empty()) earlier = bench::read_results(options.compare);

  bench::Results results =
      options.load.empty() ? measure(options, operands) : bench::read_results(options.load);
  if (options.median || uses_medians(results) || (earlier && uses_medians(*earlier))) {
    use_medians(results);
    if (earlier) use_medians(*earlier);
  }
  if (!options.json.empty()) write_file_atomically(options.json, to_json(results));

  bench::Document document = make_report(results, options.report);
  const bench::Comparison comparison =
      earlier ? compare_runs(*earlier, results, options.report) : bench::Comparison{};
  // The verdict stays last.
  document.insert(document.end() - 1, comparison.document.begin(), comparison.document.end());
  bench::Document printed = document;
  if (!options.detail) std::erase_if(printed, [](const bench::Section& s) { return s.detail; });
  write_standard_output(render_text(printed));
  write_files(document, options);

  if (options.load.empty()) check_own_rows(results);
  if (options.fail_on_regression && comparison.regressed) {
    throw Error("a regression since " + options.compare);
  }
  return 0;
}

}  // namespace smelt::cli
