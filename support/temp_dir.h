// Temporary directories, which do not stay for good even if their process is killed.
#pragma once

#include <filesystem>
#include <string_view>

#include "support/descriptor.h"
#include "support/interrupt.h"

namespace smelt {

namespace fs = std::filesystem;

inline constexpr std::string_view kTempDirPrefix = "smelt-tmp.";

// TMPDIR, or /tmp.
fs::path temporary_root();

// A new private directory, removed with all that it holds. A process's first one in `parent` also
// removes those that killed processes left there.
class TempDir {
 public:
  TempDir() : TempDir(temporary_root()) {}
  explicit TempDir(const fs::path& parent);
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  [[nodiscard]] const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  DeferInterrupts defer_;
  fs::path path_;
  Descriptor lock_;
};

// Removes this user's TempDirs in `parent` whose processes are gone.
void remove_abandoned(const fs::path& parent);

}  // namespace smelt
