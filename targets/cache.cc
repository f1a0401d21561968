// The cache's directories, its entries and their eviction.
#include "targets/cache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <deque>

#include "support/error.h"
#include "support/hash.h"
#include "support/temp_dir.h"
#include "support/text.h"

namespace smelt::targets {
namespace {

// Its number changes with the layout of an entry.
constexpr std::string_view kFormatDirectory = "v1";
constexpr std::uint64_t kDefaultLimit = std::uint64_t{2} << 30;
constexpr std::string_view kProgramPrefix = "program-";
constexpr std::string_view kObjectPrefix = "object-";

// Whoever can write to the cache can run code as this user.
void make_private_directory(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    make_directories(path.parent_path());
    if ((mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) || stat(path.c_str(), &status) != 0) {
      throw os_error(path.native(), "cannot create the cache", errno);
    }
  }
  if (!S_ISDIR(status.st_mode)) throw os_error(path.native(), "cannot use as the cache", ENOTDIR);
  if (status.st_uid != geteuid()) {
    throw ForeignCache(path.native() + ": the cache belongs to another user");
  }
  if ((status.st_mode & 077) != 0 && chmod(path.c_str(), 0700) != 0) {
    throw os_error(path.native(), "cannot make the cache private", errno);
  }
}

// The first line of a key file: the product's hash, and the sizes of the parts that follow.
std::string key_header(const CacheKey& key, std::string product_hash) {
  for (const std::string_view part : key.parts) product_hash += fmt::format(" {}", part.size());
  return product_hash + '\n';
}

bool file_consists_of(const fs::path& path, std::deque<std::string_view> parts) {
  std::erase(parts, "");
  const auto match = [&parts](std::string_view piece) {
    while (!piece.empty() && !parts.empty()) {
      const std::string_view common = parts.front().substr(0, piece.size());
      if (!piece.starts_with(common)) return false;
      piece.remove_prefix(common.size());
      parts.front().remove_prefix(common.size());
      if (parts.front().empty()) parts.pop_front();
    }
    return piece.empty();
  };
  return scan_file(path, match) && parts.empty();
}

bool holds(const fs::path& entry, const CacheKey& key) {
  const fs::path product = entry / kProductName;
  struct stat status{};
  if (stat(product.c_str(), &status) != 0) return false;
  if (key.kind == EntryKind::Program && (status.st_mode & S_IXUSR) == 0) return false;
  const std::optional<std::string> hash = file_hash(product);
  if (!hash) return false;
  const std::string header = key_header(key, *hash);
  std::deque<std::string_view> parts(key.parts.begin(), key.parts.end());
  parts.push_front(header);
  return file_consists_of(entry / "key", std::move(parts));
}

std::error_code link_or_copy(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::create_hard_link(from, to, error);
  if (error) fs::copy_file(from, to, error);
  return error;
}

std::uint64_t size_of(const fs::path& entry) {
  std::uint64_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator at(entry, error);
       !error && at != fs::recursive_directory_iterator(); at.increment(error)) {
    std::error_code not_a_file;
    const std::uintmax_t size = at->file_size(not_a_file);
    if (!not_a_file) bytes += size;
  }
  return bytes;
}

// What is not a TempDir's is an entry whose removal was cut short, or an older smelt's scratch.
void clean_scratch(const fs::path& scratch) {
  remove_abandoned(scratch);
  const auto old = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code ignored;
  for (const fs::path& path : children(scratch)) {
    if (path.filename().native().starts_with(kTempDirPrefix)) continue;
    if (fs::last_write_time(path, ignored) < old) fs::remove_all(path, ignored);
  }
}

// The free bytes, or zero if programs cannot be written and run there.
std::uint64_t room_for_programs(const fs::path& directory) {
  struct statvfs disk{};
  if (access(directory.c_str(), W_OK | X_OK) != 0 || statvfs(directory.c_str(), &disk) != 0)
    return 0;
  if ((disk.f_flag & ST_NOEXEC) != 0 || (disk.f_files != 0 && disk.f_favail == 0)) return 0;
  return std::uint64_t{disk.f_bavail} * disk.f_frsize;
}

fs::path scratch_parent(const Cache& cache) {
  constexpr std::uint64_t kAmple = std::uint64_t{1} << 30;
  const std::uint64_t wanted = std::min(kAmple, room_for_programs(cache.scratch_directory()));
  return room_for_programs(temporary_root()) >= wanted ? temporary_root()
                                                       : cache.scratch_directory();
}

}  // namespace

Scratch::Scratch(const Cache& cache) : TempDir(scratch_parent(cache)) {}

fs::path Cache::default_root() {
  // The XDG specification says to ignore a relative path.
  const auto base = environment_variable("XDG_CACHE_HOME");
  if (base && base->starts_with('/')) return fs::path(*base) / "smelt";
  const auto home = environment_variable("HOME");
  if (!home) throw Error("there is no place for the cache: set XDG_CACHE_HOME or HOME");
  return fs::absolute(*home) / ".cache" / "smelt";
}

std::uint64_t Cache::size_limit() {
  const auto text = environment_variable("SMELT_CACHE_SIZE");
  if (!text) return kDefaultLimit;
  if (const auto size = parse_size(*text)) return *size;
  throw Error(fmt::format("SMELT_CACHE_SIZE must be a size such as 500MiB, not '{}'", *text));
}

Cache::Cache(const fs::path& root)
    : entries_(root / kFormatDirectory / "entries"), scratch_(root / kFormatDirectory / "scratch") {
  for (const fs::path& directory : {root, root / kFormatDirectory, entries_, scratch_}) {
    make_private_directory(directory);
  }
}

Cache Cache::unusable(const Error& problem) {
  Cache cache;
  cache.problem_ = problem;
  return cache;
}

fs::path Cache::entry_path(const CacheKey& key) const {
  std::string hashes;
  for (const std::string_view part : key.parts) hashes += content_hash(part);
  const std::string_view prefix = key.kind == EntryKind::Program ? kProgramPrefix : kObjectPrefix;
  return entries_ / (std::string(prefix) + content_hash(hashes));
}

std::optional<fs::path> Cache::find(const CacheKey& key) const {
  const fs::path entry = entry_path(key);
  if (problem_ || !holds(entry, key)) return std::nullopt;
  utimensat(AT_FDCWD, entry.c_str(), nullptr, 0);  // the time of last use
  return entry / kProductName;
}

bool Cache::fetch(const CacheKey& key, const fs::path& destination) const {
  const auto product = find(key);
  return product && !link_or_copy(*product, destination);
}

std::optional<Error> Cache::insert(const CacheKey& key, const fs::path& product,
                                   const fs::path& extra) const {
  if (problem_) return problem_;
  try {
    store(key, product, extra);
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

void Cache::store(const CacheKey& key, const fs::path& product, const fs::path& extra) const {
  const std::optional<std::string> hash = file_hash(product);
  if (!hash) throw Error(product.native() + ": cannot read");
  const TempDir work(scratch_);
  const fs::path staged = work / "entry";
  make_directories(staged);
  std::error_code error = link_or_copy(product, staged / kProductName);
  if (!error && !extra.empty()) fs::copy(extra, staged / extra.filename(), error);
  if (error) throw os_error(entries_.native(), "cannot write", error.value());
  std::string text = key_header(key, *hash);
  for (const std::string_view part : key.parts) text += part;
  write_file(staged / "key", text);

  const fs::path entry = entry_path(key);
  while (rename(staged.c_str(), entry.c_str()) != 0) {
    const int cause = errno;
    if (holds(entry, key)) return;  // another process was first
    const bool is_in_the_way = cause == ENOTEMPTY || cause == EEXIST || cause == ENOTDIR;
    if (!is_in_the_way || !remove(entry)) throw os_error(entry.native(), "cannot write", cause);
  }
}

// Returns whether the entry is gone.
bool Cache::remove(const fs::path& entry) const {
  // Moving onto a name in scratch needs no new directory, so this works on a full disk too.
  const fs::path doomed = scratch_ / fmt::format("{}-{}", entry.filename().native(), gettid());
  std::error_code error;
  if (fs::is_directory(fs::symlink_status(entry, error))) chmod(entry.c_str(), 0700);
  fs::rename(entry, doomed, error);
  const bool moved = !error;
  fs::remove_all(moved ? doomed : entry, error);
  return moved || !error;
}

void Cache::trim(std::uint64_t limit, const fs::path& spared) const {
  struct Entry {
    fs::path path;
    fs::file_time_type used;
    std::uint64_t bytes;
  };
  if (problem_) return;
  clean_scratch(scratch_);
  std::vector<Entry> entries;
  std::uint64_t total = 0;
  for (const fs::path& path : children(entries_)) {
    std::error_code ignored;
    entries.push_back({path, fs::last_write_time(path, ignored), size_of(path)});
    total += entries.back().bytes;
  }
  std::ranges::sort(entries, {}, &Entry::used);
  for (const Entry& entry : entries) {
    if (total <= limit && limit != 0) return;
    if (entry.path == spared) continue;
    if (remove(entry.path)) total -= entry.bytes;
  }
}

CacheUsage Cache::usage() const {
  CacheUsage usage;
  for (const fs::path& entry : children(entries_)) {
    ++(entry.filename().native().starts_with(kProgramPrefix) ? usage.programs : usage.objects);
    usage.bytes += size_of(entry);
  }
  return usage;
}

}  // namespace smelt::targets
