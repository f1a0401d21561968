// The cache for a subcommand that is only faster for having one.
#pragma once

#include <cstdint>

#include "support/error.h"
#include "targets/cache.h"

namespace smelt::cli {

// The user's cache or, where that cannot be used, as with a read-only home, none.
class BuildCache {
 public:
  BuildCache() : cache_(open()) {}

  [[nodiscard]] const targets::Cache& get() const { return cache_; }
  void trim() const { cache_.trim(limit_); }

 private:
  static targets::Cache open() {
    try {
      return targets::Cache(targets::Cache::default_root());
    } catch (const Error& error) {
      return targets::Cache::unusable(error);
    }
  }

  std::uint64_t limit_ = targets::Cache::size_limit();
  targets::Cache cache_;
};

}  // namespace smelt::cli
