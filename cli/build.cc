// smelt build: a module in, a stand-alone executable or a library with its headers out.
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <vector>

#include "cli/build_cache.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/options.h"
#include "cli/wasmtime.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"
#include "targets/pgo.h"
#include "targets/runtime_part.h"
#include "targets/toolchain.h"

namespace smelt::cli {
namespace {

using targets::Product;

struct Request {
  std::string output;
  std::string name;  // the prefix of a library's C names
  fs::path header;   // a library's
  bool pgo = false;
  targets::Words training;
  ProgramOptions options;

  [[nodiscard]] bool is_library() const { return options.compiler.product != Product::Executable; }

  // Where a library's copy of <smelt/...> goes.
  [[nodiscard]] fs::path runtime_headers() const { return header.parent_path() / "smelt"; }
};

Product library_kind(const std::string& name) {
  if (name == "static") return Product::StaticLibrary;
  if (name == "shared") return Product::SharedLibrary;
  throw UsageError("--lib is static or shared, not '" + printable(name) + "'");
}

void name_executable(Request& request, const fs::path& module) {
  if (!request.name.empty()) throw UsageError("--name is for a library; use it with --lib");
  if (request.options.passes.optimize.callbacks)
    throw UsageError("--callbacks is for a library; use it with --lib");
  if (request.pgo && !request.options.preloads.empty())
    throw UsageError("--pgo cannot train a program with --preload");
  if (!request.output.empty()) return;
  if (!module.has_extension()) throw UsageError("name the executable with -o");
  request.output = module.stem();
  request.output += request.options.compiler.machine.target->executable_extension();
}

std::string_view library_extension(const targets::CompilerOptions& options) {
  if (options.product == Product::StaticLibrary) return ".a";
  return options.machine.target->shared_library_extension();
}

// calc for libcalc.a, and for libcalc.so.1.
std::string library_stem(const fs::path& library) {
  std::string stem = library.filename();
  const std::size_t version = stem.find(".so.");
  stem = version == std::string::npos ? library.stem().native() : stem.substr(0, version);
  return stem.starts_with("lib") && stem != "lib" ? stem.substr(3) : stem;
}

void name_library(Request& request, const fs::path& module) {
  if (request.pgo) {
    throw UsageError("--pgo trains an executable, so it cannot be used with --lib; use --profile");
  }
  for (const std::string& word : request.options.run.words()) {
    if (word == "--trap-unknown-imports") continue;
    throw UsageError(word + " is a run option; a library's host decides such things itself");
  }
  request.options.passes.optimize.traps_unknown_imports =
      request.options.run.trap_unknown_imports();
  if (!request.options.preloads.empty())
    throw UsageError("--preload is for an executable; a library's host links it");
  check_prefix(request.name);
  std::string stem = library_stem(request.output);
  if (request.output.empty()) {
    if (request.name.empty() && module == "-") throw UsageError("name the library with -o or -n");
    stem = request.name.empty() ? module.stem().native() : request.name;
    request.output = fmt::format("{}{}{}", stem.starts_with("lib") ? "" : "lib", stem,
                                 library_extension(request.options.compiler));
  }
  request.header = fs::path(request.output).replace_filename(stem + ".h");
  if (request.name.empty()) request.name = c_prefix(stem);
  if (fs::path(request.output).extension() == ".h") {
    throw UsageError("-o names the library, not its header");
  }
  check_includable(stem, "a library");
}

void check_destinations(const Input& input, const Request& request) {
  input.check_destination(request.output);
  for (const Input& preload : read_preloads(request.options))
    preload.check_not_overwritten_by(request.output);
  if (!request.is_library()) return;
  std::error_code missing;
  if (fs::is_other(request.output, missing)) {
    throw Error(request.output + ": a library must be a file, with its headers beside it");
  }
  input.check_destination(request.header);
  const fs::path directory = request.runtime_headers();
  if (fs::exists(directory, missing) && !fs::is_directory(directory, missing)) {
    throw os_error(directory.native(), "cannot write the runtime's headers", ENOTDIR);
  }
}

// Headers that are already right are left alone, so that nothing is rebuilt for them.
void add_header(PendingFiles& files, const fs::path& path, std::string_view text) {
  std::error_code missing;
  if (!fs::is_regular_file(path, missing) || read_file(path) != text) files.add(path, text);
}

void add_headers(PendingFiles& files, const Request& request, const std::string& header) {
  make_directories(request.runtime_headers());
  targets::RuntimePart runtime;
  runtime.add_included(header);
  runtime.require("smelt/wasi_cxx.h");  // WASI is in every library, whatever the module imports
  if (request.options.compiler.machine.target->system == targets::System::None)
    runtime.require("smelt/freestanding.h");
  for (const auto& [name, text] : runtime.files()) {
    add_header(files, request.runtime_headers() / name.filename(), text);
  }
  add_header(files, request.header, header);
}

void add_sources(PendingFiles& files, const targets::Sources& sources, const fs::path& directory) {
  make_directories(directory);
  for (const targets::SourceFile& unit : sources.units) {
    files.add(directory / unit.name, unit.text);
  }
}

// The run's counts are added to those of any saved profiles.
void train(const Input& input, const Request& request, const targets::Cache& cache,
           ProgramOptions& options) {
  OptimizeOptions& optimize = options.passes.optimize;
  targets::Trained trained = targets::train(
      read_program(input, options.run, options.passes.renames), optimize, options.compiler, cache,
      {options.run.words(), request.training, Stream::Discard});
  if (!trained.run.ok()) throw Error("the training run " + trained.run.ending());
  if (optimize.profile) {
    for (const auto& [fingerprint, function] : *optimize.profile)
      add_to(trained.profile, fingerprint, function);
  }
  optimize.profile = std::make_shared<const Profile>(std::move(trained.profile));
}

void build(const Input& input, const Request& request) {
  ProgramOptions options = request.options;
  targets::BuildOptions how = options.build_options();
  how.library_name = fs::path(request.output).filename();
  if (options.compiler.debug) how.debug_directory = fs::absolute(request.output + ".src");

  const BuildCache cache;
  targets::Sources sources;
  std::string product;
  input.attribute_errors([&] {
    if (request.pgo) train(input, request, cache.get(), options);
    sources = request.is_library()
                  ? translate_library(input, options, request.name, request.header.filename())
                  : translate_program(input, read_preloads(options), options, options.run.words());
    targets::Toolchain toolchain(options.compiler, cache.get());
    const targets::Scratch work(cache.get());
    product = read_file(toolchain.build(sources, how, work.path()));
  });

  // No file changes unless all could be written.
  PendingFiles files;
  if (request.is_library()) add_headers(files, request, sources.header.text);
  files.add(request.output, product, options.compiler.product != Product::StaticLibrary);
  if (options.compiler.debug) add_sources(files, sources, how.debug_directory);
  files.commit();
  cache.trim();
}

}  // namespace

int build_command(Parser& parser) {
  Request request;
  ProgramOptions& options = request.options;
  parser.option("-o,--output", "FILE", "The executable or library (default from the module's name)",
                request.output);
  parser.option("--lib", "static|shared", "Build a library, and write its headers beside it",
                [&](const std::string& kind) { options.compiler.product = library_kind(kind); });
  parser.option("-n,--name", "PREFIX", "The prefix of a library's C names (default its name)",
                request.name);
  parser.flag("--pgo", "Optimise for a training run with the arguments after --", request.pgo);
  TargetOptions target;
  target.add_to(parser);
  options.add_to(parser);
  add_callbacks_option(parser, options.passes.optimize);
  add_wasmtime_options(parser, options);
  std::vector<std::string> operands = parser.parse("MODULE [--pgo -- TRAINING ARGUMENTS...]");
  options.run.check();
  options.compiler.machine = target.choose(options.passes.optimize);

  if (request.pgo && !operands.empty()) {
    const std::size_t count = std::min(parser.escaped_operands(), operands.size() - 1);
    request.training.assign(operands.end() - static_cast<std::ptrdiff_t>(count), operands.end());
    operands.resize(operands.size() - count);
  }
  const std::string& operand = only_module(operands);
  if (request.is_library()) {
    name_library(request, operand);
  } else {
    name_executable(request, operand);
  }
  options.settle(request.pgo);
  const Input input(operand);
  check_destinations(input, request);
  build(input, request);
  return 0;
}

}  // namespace smelt::cli
