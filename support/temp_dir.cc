// A directory is locked while it is in use, and the kernel drops the lock when its process ends. So
// one that can be locked is abandoned. A network file system does not show one machine's locks on
// directories to another, so the name says which machine made it, and another's must also be old.
#include "support/temp_dir.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <mutex>
#include <set>
#include <string>

#include "support/error.h"
#include "support/file.h"
#include "support/hash.h"

namespace smelt {
namespace {

constexpr std::time_t kOldSeconds = 24 * 60 * 60;

std::string this_machines_prefix() {
  utsname machine{};
  uname(&machine);
  return std::string(kTempDirPrefix) + content_hash(machine.nodename).substr(0, 6) + '.';
}

Descriptor open_directory(const fs::path& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

bool is_first_use(const fs::path& parent) {
  static std::mutex mutex;
  static std::set<fs::path> used;
  const std::scoped_lock lock(mutex);
  return used.insert(parent).second;
}

}  // namespace

fs::path temporary_root() { return environment_variable("TMPDIR").value_or("/tmp"); }

TempDir::TempDir(const fs::path& parent) {
  if (is_first_use(parent)) remove_abandoned(parent);
  // Until it is locked, another process may take the new directory for abandoned and remove it.
  do {
    std::string pattern = fs::absolute(parent) / (this_machines_prefix() + "XXXXXX");
    if (mkdtemp(pattern.data()) == nullptr) {
      throw os_error(parent.native(), "cannot create a temporary directory", errno);
    }
    path_ = pattern;
    lock_ = open_directory(path_);
    flock(lock_.get(), LOCK_SH);
  } while (!fs::exists(path_));
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void remove_abandoned(const fs::path& parent) {
  const std::string local = this_machines_prefix();
  for (const fs::path& path : children(parent)) {
    const std::string name = path.filename();
    if (!name.starts_with(kTempDirPrefix)) continue;
    const Descriptor directory = open_directory(path);
    struct stat status{};
    if (fstat(directory.get(), &status) != 0 || status.st_uid != geteuid()) continue;
    if (!name.starts_with(local) && std::time(nullptr) - status.st_mtime < kOldSeconds) continue;
    std::error_code ignored;
    if (flock(directory.get(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(path, ignored);
  }
}

}  // namespace smelt
