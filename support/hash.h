// A fast hash for naming things by their content. It is not cryptographic: where the content may be
// hostile, keep it and compare it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace smelt {

// 32 hexadecimal digits.
std::string content_hash(std::string_view bytes);

// The same for what a regular file holds, if it can be read.
std::optional<std::string> file_hash(const std::filesystem::path& path);

}  // namespace smelt
