#include "tests/differential/batch.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <functional>

#include "support/error.h"
#include "support/temp_dir.h"
#include "tests/differential/compare.h"

namespace smelt::differential {
namespace {

constexpr rlim_t kCpuSecondsPerModule = 30;

std::string name_of(const TestModule& module) { return "seed" + std::to_string(module.seed); }

void report(const TestModule& module, const std::string& what) {
  fmt::print("FAILED seed {}: {}\n", module.seed, what);
  std::fflush(stdout);
}

struct Source {
  std::string text;
  std::vector<std::string> objects;
};

void translate(const TestModule& module, const Variant& variant, Totals* totals, Source& source) {
  ir::Module translated = read_module(module.text);
  for (const PassCount& line : optimize(translated, variant.options)) {
    if (totals != nullptr) totals->pass_counts[line.pass + ": " + line.what] += line.count;
  }
  Translation translation = emit_c(translated, {.name = name_of(module), .shares_file = true});
  source.text += translation.units.at(0);
  if (!translation.object.empty()) source.objects.push_back(std::move(translation.object));
}

// With the flags that `smelt build` uses. The runtime is this program's own.
void compile(const targets::Compiler& compiler, int level, const Source& source,
             const fs::path& library) {
  using targets::Purpose;
  targets::Words flags = targets::machine_flags(targets::find_machine(), compiler.family());
  for (const Purpose purpose : {Purpose::Backtraces, Purpose::Module, Purpose::Exactness}) {
    targets::append(flags, targets::flags_for(purpose, compiler.family()));
  }
  targets::append(flags,
                  {"-O" + std::to_string(level), "-g0", "-fPIC", "-Wall", "-Wextra", "-Werror",
                   "-I" SMELT_RT_INCLUDE_DIR, "-idirafter", SMELT_SIMDE_INCLUDE_DIR});
  const std::string stem = fs::path(library).replace_extension();
  write_file(stem + ".c", source.text);
  compiler.compile(flags, stem + ".c", stem + ".o");
  targets::Words arguments = {"-shared", stem + ".o", "-lm"};
  for (const std::string& object : source.objects) {
    arguments.push_back(fmt::format("{}-{}.o", stem, arguments.size()));
    write_file(arguments.back(), object);
  }
  compiler.link(arguments, library);
}

void load_and_compare(const TestModule& module, std::span<const Variant> variants,
                      std::span<const fs::path> libraries, Progress& progress) {
  std::vector<Contender> contenders;
  contenders.push_back({"the interpreter", interpret(module.text_without_wide_arithmetic)});
  for (std::size_t v = 0; v < variants.size(); ++v) {
    void* library = dlopen(libraries[v].c_str(), RTLD_NOW);
    void* symbol =
        library == nullptr ? nullptr : dlsym(library, (name_of(module) + "_module").c_str());
    if (symbol == nullptr) throw Error(dlerror());
    contenders.push_back({fmt::format("{} -O{}", variants[v].name, variants[v].level),
                          run_compiled(*static_cast<const smelt_module*>(symbol))});
  }
  compare(module, contenders, progress);
}

// Wrong code may crash or never end, so it runs in a process of its own.
bool passes_in_child(const TestModule& module, const std::function<void(Progress&)>& work,
                     Totals& totals) {
  void* page =
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw os_error(name_of(module), "cannot map memory", errno);
  Progress& progress = *new (page) Progress;
  std::fflush(stdout);
  const pid_t child = fork();
  if (child < 0) throw os_error(name_of(module), "cannot fork", errno);
  if (child == 0) {
    const rlimit limit = {kCpuSecondsPerModule, kCpuSecondsPerModule + 1};
    setrlimit(RLIMIT_CPU, &limit);
    try {
      work(progress);
    } catch (const std::exception& error) {
      report(module, fmt::format("{}: {}", progress.current.data(), error.what()));
      _exit(1);
    }
    _exit(0);
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status)) {
    report(module, fmt::format("{}: {}", progress.current.data(), strsignal(WTERMSIG(status))));
  }
  totals.calls += progress.calls;
  totals.traps += progress.traps;
  munmap(page, sizeof(Progress));
  return status == 0;
}

}  // namespace

void run_batch(std::span<const TestModule> modules, std::span<const Variant> variants,
               const targets::Compiler& compiler, Totals& totals) {
  std::vector<Source> sources(variants.size());
  std::vector<const TestModule*> translated;
  for (const TestModule& module : modules) {
    try {
      for (std::size_t v = 0; v < variants.size(); ++v) {
        translate(module, variants[v], v == 0 ? &totals : nullptr, sources[v]);
      }
      translated.push_back(&module);
    } catch (const std::exception& error) {
      report(module, std::string("it cannot be translated: ") + error.what());
      ++totals.failed;
    }
  }

  const TempDir directory;
  std::vector<fs::path> libraries;
  for (std::size_t v = 0; v < variants.size(); ++v) {
    libraries.push_back(directory / fmt::format("variant{}.so", v));
    try {
      compile(compiler, variants[v].level, sources[v], libraries.back());
    } catch (const Error& error) {
      report(modules[0], fmt::format("its batch does not compile under {}: {}", variants[v].name,
                                     error.what()));
      totals.failed += translated.size();
      return;
    }
  }

  for (const TestModule* module : translated) {
    const auto work = [&](Progress& progress) {
      load_and_compare(*module, variants, libraries, progress);
    };
    ++(passes_in_child(*module, work, totals) ? totals.passed : totals.failed);
    totals.functions += module->functions.size();
  }
}

}  // namespace smelt::differential
