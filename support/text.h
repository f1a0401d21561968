// Small conversions between text and words, sizes and names.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace smelt {

// Empty pieces are kept.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string_view trim(std::string_view text);

// Splits at white space, with a shell's quotes and backslashes and none of its expansions. Throws
// UsageError for an open quote.
std::vector<std::string> split_words(std::string_view text);

// The reverse: a command line that a shell would split into these words.
std::string join_words(std::span<const std::string> words);

// Control characters as \xx, so that a name from a module cannot drive the terminal.
std::string printable(std::string_view text);

// "512 B", "1.5 MiB".
std::string format_size(std::uint64_t bytes);

// "4096", "64KiB", "1.5G", "2 GB". A bare K, M, G or T is a power of 1024.
std::optional<std::uint64_t> parse_size(std::string_view text);

}  // namespace smelt
