// Words, sizes and names as text.
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "rt/runner/quantity.h"
#include "rt/runner/words.h"
#include "support/error.h"

namespace smelt {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

bool needs_no_quotes(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
         std::string_view("_-+=/.,:@%").find(c) != std::string_view::npos;
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const std::size_t end = text.find(separator);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  runner_words rest = {text.data(), text.data() + text.size(), /*escapes_anything=*/true};
  std::string word(text.size(), '\0');
  for (;;) {
    const std::ptrdiff_t length = smelt_runner_next_word(&rest, word.data());
    if (length == RUNNER_NO_WORD) return words;
    if (length == RUNNER_OPEN_QUOTE) {
      throw UsageError(fmt::format("a quote is not closed in: {}", text));
    }
    words.emplace_back(word.data(), static_cast<std::size_t>(length));
  }
}

std::string join_words(std::span<const std::string> words) {
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    if (!word.empty() && std::ranges::all_of(word, needs_no_quotes)) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char c : word) line += c == '\'' ? std::string("'\\''") : std::string(1, c);
    line += '\'';
  }
  return line;
}

std::string printable(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    // U+0080 to U+009F are control characters too.
    if (byte == 0xc2 && i + 1 < text.size() && (text[i + 1] & 0xe0) == 0x80) {
      result += fmt::format("\\c2\\{:02x}", static_cast<unsigned char>(text[++i]));
    } else if (byte < 0x20 || byte == 0x7f) {
      result += fmt::format("\\{:02x}", byte);
    } else {
      result += text[i];
    }
  }
  return result;
}

std::string format_size(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB"};
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return fmt::format("{:.1f} {}", amount, kUnits[unit]);
}

std::optional<std::uint64_t> parse_size(std::string_view text) {
  std::uint64_t size = 0;
  if (!smelt_runner_read_quantity(std::string(text).c_str(), RUNNER_SIZE, &size)) return {};
  return size;
}

}  // namespace smelt
