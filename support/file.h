// Reading and writing whole files, and finding programs. Failures throw Error, with the path.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/interrupt.h"

namespace smelt {

namespace fs = std::filesystem;

inline constexpr std::size_t kNoSizeLimit = std::numeric_limits<std::size_t>::max();

// These refuse input of more than `limit` bytes.
std::string read_file(const fs::path& path, std::size_t limit = kNoSizeLimit);
std::string read_standard_input(std::size_t limit = kNoSizeLimit);

// Hands a regular file to `take` piece by piece, which is much quicker than holding a large one.
// Returns false if it cannot be read to its end, or as soon as `take` does.
bool scan_file(const fs::path& path, const std::function<bool(std::string_view)>& take);

void write_file(const fs::path& path, std::string_view bytes);
void write_standard_output(std::string_view bytes);

// New contents for some files, written beside them. No file changes until commit(), so none does
// unless all could be written. A symbolic link is followed, and a device or pipe is written at
// once.
class PendingFiles {
 public:
  PendingFiles() = default;
  PendingFiles(const PendingFiles&) = delete;
  PendingFiles& operator=(const PendingFiles&) = delete;
  ~PendingFiles();

  void add(fs::path path, std::string_view bytes, bool executable = false);

  // Each file changes in one step, in the order that they were added.
  void commit();

 private:
  struct File {
    fs::path path;
    fs::path temporary;  // empty once it is in place
  };

  DeferInterrupts defer_;
  std::vector<File> files_;
};

// Readers see the old contents or the new, and a failure leaves the old.
void write_file_atomically(const fs::path& path, std::string_view bytes, bool executable = false);

// Creates the directory and its parents.
void make_directories(const fs::path& path);

// What a directory holds. What cannot be listed, or vanishes meanwhile, is left out.
std::vector<fs::path> children(const fs::path& directory);

// The executable that `name` stands for, as an absolute path: itself if it has a slash, else the
// first on PATH.
std::optional<fs::path> find_program(std::string_view name);

// The running program, with links resolved.
fs::path own_executable();

// The variable's value, unless it is unset or empty.
std::optional<std::string> environment_variable(const char* name);

}  // namespace smelt
