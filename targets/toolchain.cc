// Compiling and linking.
#include "targets/toolchain.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/includes.h"
#include "support/jobs.h"
#include "support/progress.h"
#include "support/text.h"
#include "targets/cpu.h"

namespace smelt::targets {
namespace {

CompilerOptions checked(CompilerOptions options) {
  check_user_flags(options.flags);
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

// So that no core waits at the end for one large unit.
std::vector<std::size_t> largest_first(const std::vector<SourceFile>& units) {
  std::vector<std::size_t> order(units.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t i) { return units[i].text.size(); });
  return order;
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

void Toolchain::compile(const Words& flags, const fs::path& source, const fs::path& object) {
  Words all = runtime_.include_flags();
  append(all, flags);
  const Slot slot(slots_);
  compiler().compile(all, source, object);
}

Words Toolchain::unit_flags(const BuildOptions& options) {
  Words flags = {fmt::format("-O{}", options_.level)};
  append(flags, machine_flags(options_.machine, compiler().family()));
  append(flags, flags_for(Purpose::Backtraces));
  append(flags, flags_for(Purpose::Module));
  append(flags, product_flags());
  if (options_.level == 1) append(flags, flags_for(Purpose::Quick));
  if (options_.debug) append(flags, flags_for(Purpose::Debug));
  append(flags, options.flags);
  append(flags, options_.flags);
  append(flags, flags_for(Purpose::Exactness));
  return flags;
}

// Returns the flags that load the SIMDe header, compiled once for `flags`. Parsing it takes longer
// than compiling most units.
Words Toolchain::precompiled_simde(const Words& flags, const fs::path& work) {
  const fs::path header = runtime_.simde_header();
  const fs::path product = work / "simde.pch";
  const std::string settings =
      fmt::format("{}\n{}\n{}\n", compiler_fingerprint_, runtime_.headers_id(), join_words(flags));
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

Words Toolchain::compile_units(const Sources& sources, const BuildOptions& options,
                               const fs::path& work) {
  const Words flags = unit_flags(options);
  const std::string settings =
      fmt::format("{}\n{}\n{}\n{}\n", compiler_fingerprint_,
                  sources.header.name.empty() ? runtime_.headers_id() : runtime_.id(),
                  join_words(flags), options.debug_directory.native());

  // These flags name the scratch directory, which leaves no trace in the objects.
  const fs::path directory = work / "src";
  const std::string prefix_map =
      fmt::format("-ffile-prefix-map={}={}", directory.native(), options.debug_directory.native());
  Words local = flags;
  append(local, {"-I" + work.native(), prefix_map});
  // A profile is a file on this machine, and a user's flags could include or define anything.
  const bool launches = !launcher_.empty() && options.cache_objects;
  const bool precompiles =
      compiler().family() == Family::Clang && options.cache_objects && options_.flags.empty();
  Words launched = runtime_.include_flags();
  if (launches) append(launched, compiler().launcher_flags(flags));
  // sccache hashes the scratch directory's name in that flag, and ccache hashes it without that
  // flag.
  if (launches && fs::path(launcher_[0]).filename() == "sccache" &&
      compiler().family() != Family::Gcc) {
    launched.push_back("-fdebug-compilation-dir=" + options.debug_directory.native());
  } else {
    launched.push_back(prefix_map);
  }

  const auto compile_unit = [&](const SourceFile& unit, const fs::path& object, bool has_data) {
    // No launcher sends or hashes the data file, which only the assembler reads.
    if (launches && !has_data) {
      const Slot slot(slots_);
      compiler().compile_through(launcher_, launched, directory / unit.name, object);
      return;
    }
    Words all = local;
    if (precompiles && std::ranges::count(included_names(unit.text), "smelt/simde.h") != 0) {
      append(all, precompiled_simde(flags, work));
    }
    compile(all, directory / unit.name, object);
  };

  make_directories(directory);
  if (!sources.data.name.empty()) write_file(work / sources.data.name, sources.data.text);
  if (!sources.header.name.empty())
    write_file(directory / sources.header.name, sources.header.text);

  Words objects;
  std::uint64_t total = 0;
  for (const SourceFile& unit : sources.units) {
    objects.push_back(work / (unit.name + ".o"));
    total += unit.text.size();
  }
  Progress progress(options.progress_label, total,
                    !options.progress_label.empty() && !options_.verbose);
  const std::vector<std::size_t> order = largest_first(sources.units);
  run_jobs(order.size(), options_.jobs, [&](std::size_t job) {
    const SourceFile& unit = sources.units[order[job]];
    const fs::path object = objects[order[job]];
    CacheKey key = {EntryKind::Object, {settings, unit.text}};
    // Only a debugger cares which file a unit was, so a unit that moved is otherwise still a hit.
    if (options_.debug) key.parts.emplace_back(unit.name);
    const bool has_data =
        !sources.data.name.empty() && unit.text.find(sources.data.name) != std::string::npos;
    if (has_data) key.parts.emplace_back(sources.data.text);
    if (order[job] == 0 && !sources.header.name.empty()) {
      key.parts.emplace_back(sources.header.text);
    }
    const bool cached = options.cache_objects && cache_.fetch(key, object);
    if (!cached || options_.debug) write_file(directory / unit.name, unit.text);
    if (!cached) {
      compile_unit(unit, object, has_data);
      if (options.cache_objects) cache_.insert(key, object);
    }
    progress.advance(unit.text.size());
  });
  return objects;
}

const Words& Toolchain::runtime_objects() {
  const std::scoped_lock lock(runtime_mutex_);
  if (!runtime_objects_.empty()) return runtime_objects_;
  const bool is_program = options_.product == Product::Executable;
  if (is_program && !options_.machine.is_foreign() && is_default_compiler(command_) &&
      options_.flags.empty() && fs::exists(runtime_.archive())) {
    return runtime_objects_ = {runtime_.archive()};
  }

  const Words flags = runtime_flags();
  const std::string settings =
      fmt::format("{}\n{}\n{}\n", compiler_fingerprint_, runtime_.id(), join_words(flags));
  const std::vector<fs::path> sources =
      is_program ? runtime_.sources() : runtime_.library_sources();
  runtime_directory_.emplace(cache_);
  Words objects(sources.size());
  run_jobs(sources.size(), options_.jobs, [&](std::size_t i) {
    const std::string name = fmt::format("{}-{}.o", i, sources[i].stem().native());
    const CacheKey key = {EntryKind::Object, {settings, name}};
    objects[i] = *runtime_directory_ / name;
    if (cache_.fetch(key, objects[i])) return;
    compile(flags, sources[i], objects[i]);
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
  append(flags, options.flags);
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
  if (options_.product == Product::Executable && options.checks_cpu) {
    append(arguments, cpu_check_objects(work));
  }
  append(arguments, runtime_objects());
  fs::path product = work / "program";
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
