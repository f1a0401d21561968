// Files through the POSIX calls, which say why they failed.
#include "support/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "support/descriptor.h"
#include "support/error.h"
#include "support/text.h"

namespace smelt {
namespace {

std::string read_all(int fd, const std::string& name, std::size_t limit) {
  const auto too_large = [&] {
    return Error(name + ": larger than the limit of " + format_size(limit));
  };
  std::string bytes;
  struct stat status{};
  if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
    if (std::cmp_greater(status.st_size, limit)) throw too_large();
    bytes.reserve(static_cast<std::size_t>(status.st_size));
  }
  std::array<char, 1 << 16> buffer;
  for (;;) {
    const ssize_t count = read(fd, buffer.data(), buffer.size());
    if (count == 0) return bytes;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw os_error(name, "cannot read", errno);
    if (std::cmp_greater(count, limit - bytes.size())) throw too_large();
    bytes.append(buffer.data(), static_cast<std::size_t>(count));
  }
}

void write_all(int fd, const std::string& name, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw os_error(name, "cannot write", errno);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void write_and_close(Descriptor file, const std::string& name, std::string_view bytes) {
  if (!file) throw os_error(name, "cannot write", errno);
  write_all(file.get(), name, bytes);
  if (close(file.release()) != 0) throw os_error(name, "cannot write", errno);
}

bool is_executable_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw os_error(path.native(), "cannot read", errno);
  return read_all(file.get(), path, limit);
}

std::string read_standard_input(std::size_t limit) {
  return read_all(STDIN_FILENO, "standard input", limit);
}

bool scan_file(const fs::path& path, const std::function<bool(std::string_view)>& take) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return false;
  std::array<char, 1 << 16> buffer;
  for (;;) {
    const ssize_t count = read(file.get(), buffer.data(), buffer.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return count == 0;
    if (!take({buffer.data(), static_cast<std::size_t>(count)})) return false;
  }
}

void write_file(const fs::path& path, std::string_view bytes) {
  write_and_close(Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)),
                  path.native(), bytes);
}

void write_standard_output(std::string_view bytes) {
  write_all(STDOUT_FILENO, "standard output", bytes);
}

void PendingFiles::add(fs::path path, std::string_view bytes, bool executable) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    write_file(path, bytes);
    return;
  }
  if (fs::exists(status) && fs::is_symlink(path, ignored)) path = fs::canonical(path);

  static std::atomic<unsigned> serial = 0;
  fs::path temporary;
  Descriptor file;
  do {
    temporary = path.parent_path() /
                (".smelt-" + std::to_string(getpid()) + "-" + std::to_string(serial++));
    file = Descriptor(
        open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0777 : 0666));
  } while (!file && errno == EEXIST);
  try {
    write_and_close(std::move(file), path.native(), bytes);
  } catch (const Error&) {
    unlink(temporary.c_str());
    throw;
  }
  files_.push_back({std::move(path), std::move(temporary)});
}

PendingFiles::~PendingFiles() {
  for (const File& file : files_) {
    if (!file.temporary.empty()) unlink(file.temporary.c_str());
  }
}

void PendingFiles::commit() {
  for (File& file : files_) {
    if (rename(file.temporary.c_str(), file.path.c_str()) != 0) {
      throw os_error(file.path.native(), "cannot write", errno);
    }
    file.temporary.clear();
  }
  files_.clear();
}

void write_file_atomically(const fs::path& path, std::string_view bytes, bool executable) {
  PendingFiles file;
  file.add(path, bytes, executable);
  file.commit();
}

void make_directories(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw os_error(path.native(), "cannot create the directory", error.value());
}

std::vector<fs::path> children(const fs::path& directory) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator at(directory, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    paths.push_back(at->path());
  }
  return paths;
}

std::optional<fs::path> find_program(std::string_view name) {
  if (name.find('/') != std::string_view::npos) {
    if (is_executable_file(name)) return fs::absolute(name);
    return std::nullopt;
  }
  const std::string search = environment_variable("PATH").value_or("/usr/bin:/bin");
  for (const std::string_view directory : split(search, ':')) {
    const fs::path candidate = fs::path(directory) / name;
    if (is_executable_file(candidate)) return fs::absolute(candidate);
  }
  return std::nullopt;
}

fs::path own_executable() {
  constexpr std::string_view kLink = "/proc/self/exe";
  std::error_code error;
  fs::path path = fs::read_symlink(kLink, error);
  if (error) throw os_error(kLink, "cannot read", error.value());
  return path;
}

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace smelt
