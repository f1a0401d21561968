// From C text to an executable or a library: compiles units in parallel, through the cache, and
// joins them with the runtime.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <semaphore>
#include <string>
#include <vector>

#include "support/file.h"
#include "targets/cache.h"
#include "targets/compiler.h"
#include "targets/runtime_files.h"

namespace smelt::targets {

enum class Product : std::uint8_t { Executable, StaticLibrary, SharedLibrary };

struct CompilerOptions {
  Machine machine = find_machine();
  Product product = Product::Executable;
  std::string compiler;  // empty for the default
  std::string launcher;  // empty for none
  Words flags;
  unsigned level = 3;
  bool debug = false;
  unsigned jobs = 0;  // zero for all cores
  bool verbose = false;
  bool quiet = false;
  ResourceLimits unit_limits;  // for optimising one unit; zero for a default that suits its size

  // Whether smelt's own machine code can be linked in. A debugger could not step through it.
  [[nodiscard]] bool takes_machine_code() const {
    return product == Product::Executable && !debug &&
           machine.target->architecture == Architecture::X86_64 &&
           (bit(machine.target->system) & kLinux) != 0;
  }
};

struct SourceFile {
  std::string name;
  std::string text;
  bool is_unoptimized = false;  // a unit to compile at -O0, whatever the level
};

struct Sources {
  std::vector<SourceFile> units;
  std::vector<std::string> objects;  // the contents of object files to link with them
  SourceFile data;       // the file that a unit has the assembler include, if it has a name
  SourceFile header;     // the typed API, which the first unit includes, if it has a name
  bool uses_gc = false;  // a library then holds the collector
};

struct BuildOptions {
  fs::path debug_directory = ".";  // where the debug information says that the units are
  bool shows_progress = false;
  std::string advice;        // for a user who is waiting
  bool checks_cpu = true;    // an executable says so if the processor lacks its instructions
  std::string library_name;  // the file name that a shared library is looked for by
};

// Any thread may call build(). No more than `jobs` compilers run at once.
class Toolchain {
 public:
  // Finds the compiler, but starts no process until there is something to compile.
  Toolchain(CompilerOptions options, Cache cache);

  [[nodiscard]] const CompilerOptions& options() const { return options_; }
  [[nodiscard]] const Cache& cache() const { return cache_; }

  // All that an executable depends on besides its sources.
  [[nodiscard]] std::string fingerprint() const;

  const Compiler& compiler();
  [[nodiscard]] const RuntimeFiles& runtime() const { return runtime_; }

  // Writes the sources to `work`/src, and returns the product, which is in `work` too.
  fs::path build(const Sources& sources, const BuildOptions& options, const fs::path& work);

 private:
  Words flags_for(Purpose purpose);
  Words product_flags();
  Words runtime_flags();
  void compile(const Words& flags, const fs::path& source, const fs::path& object,
               const ResourceLimits& limits = {});
  Words unit_flags(unsigned level);
  Words precompiled_simde(const Words& flags, const fs::path& work);
  void compile_unit(const Sources& sources, std::size_t number, unsigned level,
                    const BuildOptions& options, const fs::path& object);
  Words compile_units(const Sources& sources, const BuildOptions& options, const fs::path& work);
  const Words& runtime_objects(bool with_gc);
  Words cpu_check_objects(const fs::path& work);
  Words link_flags(const BuildOptions& options);

  CompilerOptions options_;
  Cache cache_;
  RuntimeFiles runtime_;
  Words command_;
  Words launcher_;
  std::string compiler_fingerprint_;
  std::counting_semaphore<> slots_;

  std::mutex compiler_mutex_;
  std::optional<Compiler> compiler_;

  std::mutex simde_mutex_;

  std::mutex runtime_mutex_;
  std::optional<Scratch> runtime_directory_;
  Words runtime_objects_;
};

}  // namespace smelt::targets
