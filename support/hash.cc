// The content hash is XXH3, with 128 bits.
#include "support/hash.h"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/file.h"

namespace smelt {
namespace {

std::string digits(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

std::string content_hash(std::string_view bytes) {
  return digits(XXH3_128bits(bytes.data(), bytes.size()));
}

std::optional<std::string> file_hash(const fs::path& path) {
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  const auto add = [&state](std::string_view piece) {
    return XXH3_128bits_update(&state, piece.data(), piece.size()) == XXH_OK;
  };
  if (!scan_file(path, add)) return std::nullopt;
  return digits(XXH3_128bits_digest(&state));
}

}  // namespace smelt
