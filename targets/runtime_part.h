// Some of the runtime's installed files, with all that they include.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "support/file.h"
#include "targets/runtime_files.h"

namespace smelt::targets {

// A file is named as it is included: "smelt/rt.h", "rt/trap.c", "simde/wasm/simd128.h".
class RuntimePart {
 public:
  // Adds a file. Throws Error if the runtime has none of that name.
  void require(const fs::path& name);

  // Adds the C files of "rt", "rt/gc" or "wasi".
  void require_sources(std::string_view directory);

  // Adds what the text includes, except for what belongs to the C library or to the module.
  void add_included(std::string_view text, const fs::path& directory = {});

  // The text of each, by name.
  [[nodiscard]] const std::map<fs::path, std::string>& files() const { return files_; }

 private:
  bool add(const fs::path& name);

  RuntimeFiles runtime_;
  std::map<fs::path, std::string> files_;
};

}  // namespace smelt::targets
