// The cache of compiled programs and objects.
//
// An entry is a directory that holds the `product` and its whole `key`. The directory is named by a
// fast hash, and the key is compared on every hit, so that no module can be made to collide with
// another. The product is hashed on every hit too, so a damaged one is a miss. Entries are
// assembled in a scratch directory and appear and vanish by one rename: no reader takes a lock, and
// a killed writer leaves only scratch, which a later one removes.
//
// The cache only saves time. What cannot be read from it or written to it is done without.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "support/file.h"
#include "support/temp_dir.h"

namespace smelt::targets {

inline constexpr std::string_view kProductName = "product";

enum class EntryKind : std::uint8_t { Program, Object };

// All that a product depends on.
struct CacheKey {
  EntryKind kind;
  std::vector<std::string_view> parts;
};

class Cache;

// A directory to compile in, and to run the result from. It is under TMPDIR, so that the cache's
// disk can fill up without harm, unless only the cache has the room or lets programs run.
class Scratch : public TempDir {
 public:
  explicit Scratch(const Cache& cache);
};

class ForeignCache : public Error {
 public:
  using Error::Error;
};

struct CacheUsage {
  std::uint64_t programs = 0;
  std::uint64_t objects = 0;
  std::uint64_t bytes = 0;
};

class Cache {
 public:
  // smelt/ under XDG_CACHE_HOME or ~/.cache.
  static fs::path default_root();

  // SMELT_CACHE_SIZE, or 2 GiB.
  static std::uint64_t size_limit();

  // Creates the directory if need be. Throws Error if it cannot, and ForeignCache if it belongs to
  // another user.
  explicit Cache(const fs::path& root);

  // A cache that holds nothing and takes nothing, because of `problem`.
  static Cache unusable(const Error& problem);

  // Empty if the cache is unusable.
  [[nodiscard]] const fs::path& scratch_directory() const { return scratch_; }

  // Where the key's entry is or would be.
  [[nodiscard]] fs::path entry_path(const CacheKey& key) const;

  // The product's path. Another process may evict it at any time.
  [[nodiscard]] std::optional<fs::path> find(const CacheKey& key) const;

  // Copies the product to `destination`, if it is there.
  [[nodiscard]] bool fetch(const CacheKey& key, const fs::path& destination) const;

  // Adds a copy of `product`, and of the directory `extra` if it is given. Returns nothing, or the
  // reason why it could not.
  std::optional<Error> insert(const CacheKey& key, const fs::path& product,
                              const fs::path& extra = {}) const;

  // Evicts the least recently used entries, but for `spared`, until the rest fit the limit.
  void trim(std::uint64_t limit, const fs::path& spared = {}) const;

  [[nodiscard]] CacheUsage usage() const;

 private:
  Cache() = default;

  void store(const CacheKey& key, const fs::path& product, const fs::path& extra) const;
  bool remove(const fs::path& entry) const;

  std::optional<Error> problem_;
  fs::path entries_;
  fs::path scratch_;
};

}  // namespace smelt::targets
