// smelt wasm2c: stock wasm2c's command line, and the files that it would write.
#include "translator/emit/wasm2c/wasm2c.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>

#include "cli/assembler.h"
#include "cli/commands.h"
#include "cli/features.h"
#include "cli/input.h"
#include "cli/options.h"
#include "support/error.h"
#include "support/file.h"
#include "support/jobs.h"
#include "support/prefix.h"

namespace smelt::cli {
namespace {

constexpr unsigned kMostOutputs = 10000;

// Each version of wasm2c has one of --enable-NAME and --disable-NAME, by its default. All that
// smelt supports is on here. The second kind cannot be told from a decoded module.
constexpr const char* kCheckedFeatures[] = {"bulk-memory",         "custom-page-sizes",
                                            "exceptions",          "extended-const",
                                            "function-references", "memory64",
                                            "multi-memory",        "multi-value",
                                            "mutable-globals",     "reference-types",
                                            "relaxed-simd",        "saturating-float-to-int",
                                            "sign-extension",      "simd",
                                            "tail-call",           "threads",
                                            "wide-arithmetic"};
constexpr const char* kOtherFeatures[] = {"annotations", "code-metadata", "compact-imports", "gc"};

struct Request {
  std::string output = "-";
  std::string name;
  unsigned output_count = 1;
  bool no_debug_names = false;
  std::set<std::string> disabled;
  OptimizeOptions optimize;
  bool print_runtime = false;
  bool print_version = false;

  [[nodiscard]] fs::path beside_output(const std::string& ending) const {
    return fs::path(output).replace_extension() += ending;
  }
};

void add_feature_options(Parser& parser, std::set<std::string>& disabled) {
  parser.group("Features");
  parser.flag("--enable-all", "Allow every feature, as is the default", [&] { disabled.clear(); });
  for (const std::string name : kCheckedFeatures) {
    parser.flag("--enable-" + name, "The default", [&disabled, name] { disabled.erase(name); });
    parser.flag("--disable-" + name, "Refuse a module that uses it",
                [&disabled, name] { disabled.insert(name); });
  }
  for (const std::string name : kOtherFeatures) {
    for (const char* action : {"--enable-", "--disable-"}) {
      parser.flag(action + name, "Accepted, with no effect", [] {});
    }
  }
}

void add_options(Parser& parser, Request& request) {
  parser.option("-o,--output", "NAME.c", "Write this and NAME.h (default standard output)",
                request.output);
  parser.option("-n,--module-name", "M",
                "The M in w2c_M (default from the name section, else the file's name)",
                request.name);
  parser.option("--num-outputs", "COUNT", "Split the code into NAME_0.c and on, with NAME-impl.h",
                request.output_count);
  parser.flag("--no-debug-names", "Ignore the name section", request.no_debug_names);
  add_bounds_option(parser, request.optimize);
  request.optimize.threads = available_cores();
  parser.flag("--runtime-dir", "Print the directory with wasm-rt.h and wasm-rt-impl.c",
              request.print_runtime);
  parser.flag("--version", "Print smelt's version", request.print_version);
  parser.flag("-v,--verbose", "Accepted, with no effect", [] {});
  add_feature_options(parser, request.disabled);
}

void check_request(const Request& request) {
  if (request.output_count == 0 || request.output_count > kMostOutputs) {
    throw UsageError(fmt::format("--num-outputs is from 1 to {}", kMostOutputs));
  }
  if (is_stream(request.output)) {
    if (request.output_count > 1) throw UsageError("--num-outputs needs -o to name a file");
    return;
  }
  const fs::path header = request.beside_output(".h");
  if (header == request.output) throw UsageError("-o names the C file, not its header");
  if (fs::path(request.output).filename().empty()) throw UsageError("-o needs the name of a file");
  check_includable(header.filename().native(), "a C file");
}

void check_features(const ir::Module& module, const std::set<std::string>& disabled) {
  if (module.uses_gc()) {
    throw Error(
        "the module uses garbage collection (GC), for which wasm2c has no interface; use `smelt "
        "translate`");
  }
  if (disabled.empty()) return;
  std::vector<std::string> used = features_of(module);
  const auto is_mutable_global = [&](const auto& item) {
    return item.kind == ir::Kind::Global && module.globals[item.index].is_mutable;
  };
  if (std::ranges::any_of(module.imports, is_mutable_global) ||
      std::ranges::any_of(module.exports, is_mutable_global)) {
    used.emplace_back("mutable-globals");
  }
  for (const std::string& name : used) {
    if (!disabled.contains(name)) continue;
    throw Error(fmt::format("the module uses {0}, and --disable-{0} was given", name));
  }
}

void forget_debug_names(ir::Module& module) {
  module.name.clear();
  for (ir::Function& function : module.functions) {
    function.name.clear();
    function.demangled_name.clear();
    function.local_names.clear();
  }
  for (ir::Global& global : module.globals) global.name.clear();
  for (const ir::Export& exported : module.exports) {
    if (exported.kind == ir::Kind::Func && module.functions[exported.index].name.empty()) {
      module.functions[exported.index].name = exported.name;
    }
  }
}

// Stock keeps the text format's `$` on a name from the name section, and has no default on
// standard output.
std::string module_name(const Request& request, const ir::Module& module, const fs::path& input) {
  if (!request.name.empty() || is_standard_output(request.output)) return request.name;
  if (!module.name.empty()) return "$" + module.name;
  const std::string file = input.filename();
  return file.substr(0, file.rfind('.'));
}

// Nothing changes unless all could be written.
void write_files(const Request& request, const Input& input, const wasm2c::Files& files) {
  PendingFiles pending;
  const auto add = [&](const fs::path& path, const std::string& text) {
    input.check_not_overwritten_by(path);
    pending.add(path, text);
  };
  add(request.beside_output(".h"), files.header);
  if (files.units.size() == 1) {
    add(request.output, files.units[0]);
  } else {
    add(request.beside_output("-impl.h"), files.prelude);
    for (std::size_t i = 0; i < files.units.size(); ++i) {
      add(request.beside_output(fmt::format("_{}.c", i)), files.units[i]);
    }
  }
  pending.commit();
}

void print_runtime_directory() {
  const fs::path directory = install_prefix() / "share/smelt/wasm2c";
  if (!fs::exists(directory / "wasm-rt.h")) {
    throw Error(directory.native() + ": the runtime for wasm2c hosts is missing");
  }
  write_standard_output(directory.native() + "\n");
}

}  // namespace

int wasm2c_command(Parser& parser) {
  Request request;
  add_options(parser, request);
  const std::vector<std::string> operands = parser.parse("MODULE");
  if (request.print_version) write_standard_output("smelt " SMELT_VERSION "\n");
  if (request.print_runtime) {
    if (!operands.empty()) throw UsageError("--runtime-dir takes no module");
    print_runtime_directory();
  }
  if (request.print_version || request.print_runtime) return 0;
  const std::string operand = only_module(operands);
  check_request(request);

  const Input input(operand);
  wasm2c::Options options = {.origin = input.origin({request.optimize}),
                             .unit_count = request.output_count,
                             .optimize = request.optimize};
  if (!is_stream(request.output)) options.header_file = request.beside_output(".h").filename();
  if (request.output_count > 1) options.prelude_file = request.beside_output("-impl.h").filename();
  wasm2c::Files files;
  input.attribute_errors([&] {
    ir::Module module = read_module(input.bytes(), read_options());
    check_features(module, request.disabled);
    if (request.no_debug_names) forget_debug_names(module);
    options.module_name = module_name(request, module, operand);
    files = wasm2c::translate(std::move(module), options);
  });

  if (is_standard_output(request.output)) {
    write_standard_output(files.units[0]);
  } else if (is_stream(request.output)) {
    write_file_atomically(request.output, files.units[0]);
  } else {
    write_files(request, input, files);
  }
  return 0;
}

}  // namespace smelt::cli
