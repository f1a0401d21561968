// The files that smelt compiles programs with: the runtime's headers, sources and prebuilt archive,
// and SIMDe. They are found relative to the executable, so an installed prefix can be moved.
#pragma once

#include <string>
#include <vector>

#include "support/file.h"
#include "targets/flags.h"

namespace smelt::targets {

class RuntimeFiles {
 public:
  // Throws Error if the files are not there.
  RuntimeFiles();

  // Hashes of the headers that generated C can include, and of all the files.
  [[nodiscard]] const std::string& headers_id() const { return headers_id_; }
  [[nodiscard]] const std::string& id() const { return id_; }

  [[nodiscard]] Words include_flags() const;
  [[nodiscard]] std::vector<fs::path> sources() const;

  // Those that a library holds: the runtime and WASI, without a main().
  [[nodiscard]] std::vector<fs::path> library_sources(bool with_wasi, bool with_gc) const;
  [[nodiscard]] bool is_collector(const fs::path& source) const {
    return source.parent_path() == share_ / "rt/gc";
  }

  [[nodiscard]] const fs::path& directory() const { return share_; }
  [[nodiscard]] fs::path simde_header() const { return share_ / "rt/include/smelt/simde.h"; }

  // The sources as compiled by the default compiler. It need not exist.
  [[nodiscard]] fs::path archive() const { return prefix_ / "lib/smelt/libsmelt_runtime.a"; }

 private:
  fs::path prefix_;
  fs::path share_;
  std::string headers_id_;
  std::string id_;
  std::string source_names_;
};

}  // namespace smelt::targets
