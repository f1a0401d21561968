// Compiling and linking.
#include "targets/toolchain.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/error.h"
#include "support/hash.h"
#include "support/includes.h"
#include "support/jobs.h"
#include "support/progress.h"
#include "support/text.h"
#include "targets/cpu.h"

namespace smelt::targets {
namespace {

CompilerOptions checked(CompilerOptions options) {
  check_user_flags(options.flags);
  if (options.machine.target->system == System::None && options.product != Product::StaticLibrary) {
    throw UsageError(
        "with no operating system, smelt makes only C or a static library; use "
        "`translate --standalone` or `build --lib static`");
  }
  options.jobs = std::min(options.jobs == 0 ? available_cores() : options.jobs, most_children());
  return options;
}

// The right to run one compiler.
class Slot {
 public:
  explicit Slot(std::counting_semaphore<>& slots) : slots_(&slots) { slots_->acquire(); }
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot() { slots_->release(); }

 private:
  std::counting_semaphore<>* slots_;
};

constexpr Seconds kPatience{3};

// In proportion to the time that it takes to compile.
std::uint64_t effort_of(const SourceFile& unit) {
  return unit.text.size() / (unit.is_unoptimized ? 4 : 1);
}

// So that no core waits at the end for one large unit.
std::vector<std::size_t> longest_first(const std::vector<SourceFile>& units) {
  std::vector<std::size_t> order(units.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t i) { return effort_of(units[i]); });
  return order;
}

// The defaults are over ten times what real code takes, so that a slow machine does not meet them.
ResourceLimits limits_for(const SourceFile& unit, ResourceLimits chosen) {
  if (chosen.cpu_seconds == 0) chosen.cpu_seconds = 20 + unit.text.size() / 20'000;
  if (chosen.memory_bytes == 0) chosen.memory_bytes = (1U << 30) + 1'000 * unit.text.size();
  return chosen;
}

std::string step_down_warning(const SourceFile& unit, const Error& error, ResourceLimits chosen) {
  const ResourceLimits limits = limits_for(unit, chosen);
  return fmt::format(
      "smelt: warning: {} was compiled without optimisation, so its code is slower. When it was "
      "optimised, within {} s and {}, {}",
      unit.name, limits.cpu_seconds, format_size(limits.memory_bytes),
      printable(split(error.what(), '\n').front()));
}

}  // namespace

Toolchain::Toolchain(CompilerOptions options, Cache cache)
    : options_(checked(std::move(options))),
      cache_(std::move(cache)),
      command_(find_compiler(options_.compiler, options_.machine)),
      launcher_(find_launcher(options_.launcher)),
      compiler_fingerprint_(fmt::format("{}\n{}\n{}", command_fingerprint(command_),
                                        options_.machine.description(), cpu_fingerprint())),
      slots_(options_.jobs) {}

std::string Toolchain::fingerprint() const {
  return fmt::format("{}\n{}\n-O{} debug={} {}\n", compiler_fingerprint_, runtime_.id(),
                     options_.level, options_.debug, join_words(options_.flags));
}

const Compiler& Toolchain::compiler() {
  const std::scoped_lock lock(compiler_mutex_);
  if (!compiler_) compiler_.emplace(command_, options_.verbose, options_.machine, options_.flags);
  return *compiler_;
}

Words Toolchain::flags_for(Purpose purpose) {
  return targets::flags_for(purpose, compiler().family(), *options_.machine.target);
}

Words Toolchain::product_flags() {
  return flags_for(options_.product == Product::Executable ? Purpose::Program : Purpose::Library);
}

// The runtime is for the baseline whatever the user's flags say, so that it can report a processor
// that cannot run the module. It is most of a small program's size and little of its time, but a
// library's host calls it in loops.
Words Toolchain::runtime_flags() {
  Words flags = {options_.product == Product::Executable ? "-Os" : "-O2"};
  append(flags, machine_flags(options_.machine.baseline(), compiler().family()));
  append(flags, flags_for(Purpose::Runtime));
  append(flags, product_flags());
  append(flags, without_cpu_flags(options_.flags));
  append(flags, flags_for(Purpose::Exactness));
  return flags;
}

void Toolchain::compile(const Words& flags, const fs::path& source, const fs::path& object,
                        const ResourceLimits& limits) {
  Words all = runtime_.include_flags();
  append(all, flags);
  const Slot slot(slots_);
  compiler().compile(all, source, object, limits);
}

Words Toolchain::unit_flags(unsigned level) {
  Words flags = {fmt::format("-O{}", level)};
  append(flags, machine_flags(options_.machine, compiler().family()));
  append(flags, flags_for(Purpose::Backtraces));
  append(flags, flags_for(Purpose::Module));
  append(flags, product_flags());
  if (level == 1) append(flags, flags_for(Purpose::Quick));
  if (options_.debug) append(flags, flags_for(Purpose::Debug));
  append(flags, options_.flags);
  if (level != options_.level) flags.push_back(flags.front());  // whatever the user's flags say
  append(flags, flags_for(Purpose::Exactness));
  return flags;
}

// Returns the flags that load the SIMDe header, compiled once for `flags`. Parsing it takes longer
// than compiling most units.
Words Toolchain::precompiled_simde(const Words& flags, const fs::path& work) {
  const fs::path header = runtime_.simde_header();
  const std::string settings =
      fmt::format("{}\n{}\n{}\n", compiler_fingerprint_, runtime_.headers_id(), join_words(flags));
  const fs::path product = work / fmt::format("simde-{}.pch", content_hash(settings));
  const CacheKey key = {EntryKind::Object, {settings, header.native()}};
  const std::scoped_lock lock(simde_mutex_);
  if (!fs::exists(product) && !cache_.fetch(key, product)) {
    Words all = flags;
    append(all, {"-x", "c-header"});
    compile(all, header, product);
    cache_.insert(key, product);
  }
  // The key covers the headers' contents. clang would also refuse them for a new time stamp.
  return {"-include-pch", product, "-Xclang", "-fno-validate-pch"};
}

// `object` is in the scratch directory, beside src/.
void Toolchain::compile_unit(const Sources& sources, std::size_t number, unsigned level,
                             const BuildOptions& options, const fs::path& object) {
  const SourceFile& unit = sources.units[number];
  const fs::path work = object.parent_path();
  const fs::path source = work / "src" / unit.name;
  const Words flags = unit_flags(level);
  const std::string settings =
      fmt::format("{}\n{}\n{}\n{}\n", compiler_fingerprint_,
                  sources.header.name.empty() ? runtime_.headers_id() : runtime_.id(),
                  join_words(flags), options.debug_directory.native());
  CacheKey key = {EntryKind::Object, {settings, unit.text}};
  // Only a debugger cares which file a unit was, so a unit that moved is otherwise still a hit.
  if (options_.debug) key.parts.emplace_back(unit.name);
  const bool has_data =
      !sources.data.name.empty() && unit.text.find(sources.data.name) != std::string::npos;
  if (has_data) key.parts.emplace_back(sources.data.text);
  if (number == 0 && !sources.header.name.empty()) key.parts.emplace_back(sources.header.text);
  const bool cached = cache_.fetch(key, object);
  if (!cached || options_.debug) write_file(source, unit.text);
  if (cached) return;

  // This flag names the scratch directory, which leaves no trace in the objects.
  const std::string prefix_map = fmt::format(
      "-ffile-prefix-map={}={}", source.parent_path().native(), options.debug_directory.native());
  // No launcher sends or hashes the data file, which only the assembler reads.
  if (!launcher_.empty() && !has_data) {
    Words all = runtime_.include_flags();
    append(all, compiler().launcher_flags(flags));
    // sccache hashes the directory's name in that flag, and ccache hashes it without that flag.
    const bool is_sccache =
        fs::path(launcher_[0]).filename() == "sccache" && compiler().family() != Family::Gcc;
    all.push_back(is_sccache ? "-fdebug-compilation-dir=" + options.debug_directory.native()
                             : prefix_map);
    const Slot slot(slots_);
    compiler().compile_through(launcher_, all, source, object);
  } else {
    Words all = flags;
    append(all, {"-I" + work.native(), prefix_map});
    // A user's flags could include or define anything.
    if (compiler().family() == Family::Clang && options_.flags.empty() &&
        std::ranges::count(included_names(unit.text), "smelt/simde.h") != 0) {
      append(all, precompiled_simde(flags, work));
    }
    compile(all, source, object,
            level == 0 ? ResourceLimits{} : limits_for(unit, options_.unit_limits));
  }
  cache_.insert(key, object);
}

Words Toolchain::compile_units(const Sources& sources, const BuildOptions& options,
                               const fs::path& work) {
  make_directories(work / "src");
  if (!sources.data.name.empty()) write_file(work / sources.data.name, sources.data.text);
  if (!sources.header.name.empty())
    write_file(work / "src" / sources.header.name, sources.header.text);

  Words objects;
  std::uint64_t total = 0;
  for (const SourceFile& unit : sources.units) {
    objects.push_back(work / (unit.name + ".o"));
    total += effort_of(unit);
  }
  const bool speaks = options.shows_progress && !options_.verbose && !options_.quiet;
  Progress progress("Compiling", total, speaks);
  progress.advance(0, options.advice);
  std::optional<LateNotice> notice;
  if (speaks && !progress.is_shown()) {
    notice.emplace(kPatience, "smelt: compiling the module; this happens only once" +
                                  (options.advice.empty() ? "" : " " + options.advice));
  }
  const std::vector<std::size_t> order = longest_first(sources.units);
  run_jobs(order.size(), options_.jobs, [&](std::size_t job) {
    const std::size_t number = order[job];
    const SourceFile& unit = sources.units[number];
    const unsigned level = unit.is_unoptimized ? 0 : options_.level;
    try {
      compile_unit(sources, number, level, options, objects[number]);
    } catch (const Error& error) {
      if (level == 0) throw;
      compile_unit(sources, number, 0, options, objects[number]);
      progress.erase();
      fmt::print(stderr, "{}\n", step_down_warning(unit, error, options_.unit_limits));
    }
    progress.advance(effort_of(unit), options.advice);
  });
  return objects;
}

const Words& Toolchain::runtime_objects(bool with_gc) {
  const std::scoped_lock lock(runtime_mutex_);
  const bool is_program = options_.product == Product::Executable;
  if (is_program && !runtime_objects_.empty()) return runtime_objects_;
  if (is_program && !options_.machine.is_foreign() && is_default_compiler(command_) &&
      options_.flags.empty() && fs::exists(runtime_.archive())) {
    return runtime_objects_ = {runtime_.archive()};
  }

  const Words flags = runtime_flags();
  const std::string settings =
      fmt::format("{}\n{}\n{}\n", compiler_fingerprint_, runtime_.id(), join_words(flags));
  const std::vector<fs::path> sources =
      is_program
          ? runtime_.sources()
          : runtime_.library_sources(options_.machine.target->system != System::None, with_gc);
  runtime_directory_.emplace(cache_);
  Words objects(sources.size());
  run_jobs(sources.size(), options_.jobs, [&](std::size_t i) {
    const std::string name = fmt::format("{}-{}.o", sources[i].parent_path().filename().native(),
                                         sources[i].stem().native());
    const CacheKey key = {EntryKind::Object, {settings, name}};
    objects[i] = *runtime_directory_ / name;
    if (cache_.fetch(key, objects[i])) return;
    Words own = flags;
    if (runtime_.is_collector(sources[i])) own.front() = "-O2";
    compile(own, sources[i], objects[i]);
    cache_.insert(key, objects[i]);
  });
  return runtime_objects_ = std::move(objects);
}

// One object, or none if the module needs no more than the baseline.
Words Toolchain::cpu_check_objects(const fs::path& work) {
  const std::string text = compiler().macros().cpu_check_source(*options_.machine.target);
  if (text.empty()) return {};
  const Words flags = runtime_flags();
  const std::string settings =
      fmt::format("{}\n{}\n{}\n", compiler_fingerprint_, runtime_.headers_id(), join_words(flags));
  const CacheKey key = {EntryKind::Object, {settings, text}};
  const fs::path object = work / "check-cpu.o";
  if (!cache_.fetch(key, object)) {
    write_file(work / "check-cpu.c", text);
    Words local = flags;
    local.push_back(fmt::format("-ffile-prefix-map={}=.", work.native()));
    compile(local, work / "check-cpu.c", object);
    cache_.insert(key, object);
  }
  return {object};
}

// zig compiles its C library for the processor that the link names.
Words Toolchain::link_flags(const BuildOptions& options) {
  Words flags = machine_flags(options_.machine.baseline(), compiler().family());
  append(flags, without_cpu_flags(options_.flags));
  append(flags, flags_for(Purpose::Link));
  if (options_.product == Product::Executable) {
    append(flags, flags_for(Purpose::LinkProgram));
  } else {
    append(flags, flags_for(Purpose::LinkLibrary));
    append(flags, library_name_flags(*options_.machine.target, options.library_name));
  }
  return flags;
}

fs::path Toolchain::build(const Sources& sources, const BuildOptions& options,
                          const fs::path& work) {
  Words arguments = compile_units(sources, options, work);
  for (const std::string& object : sources.objects) {
    arguments.push_back(work / fmt::format("machine-{}.o", arguments.size()));
    write_file(arguments.back(), object);
  }
  if (options_.product == Product::Executable && options.checks_cpu) {
    append(arguments, cpu_check_objects(work));
  }
  append(arguments, runtime_objects(sources.uses_gc));
  const Target& target = *options_.machine.target;
  fs::path product = work / fmt::format("program{}", target.executable_extension());
  // A DLL holds its own file's name, for those who link with it.
  if (options_.product == Product::SharedLibrary && target.system == System::Windows) {
    make_directories(work / "dll");
    product = work / "dll" / options.library_name;
  }
  const Slot slot(slots_);
  if (options_.product == Product::StaticLibrary) {
    compiler().archive(arguments, product);
  } else {
    append(arguments, link_flags(options));
    compiler().link(arguments, product);
  }
  return product;
}

}  // namespace smelt::targets
