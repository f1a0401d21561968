// LLVM does the work. Both languages let a name refer back to its own parts, so a short one can
// stand for terabytes, and the rest of this file keeps LLVM from writing those.
#include "translator/read/demangle.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Demangle/Utility.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace smelt::read {
namespace {

constexpr std::size_t kLongestName = 2048;  // which also bounds LLVM's recursion
constexpr std::size_t kMostGrowth = 64;

using Text = std::unique_ptr<char, decltype([](char* text) { std::free(text); })>;

class BoundedOutput : public llvm::itanium_demangle::OutputBuffer {
 public:
  explicit BoundedOutput(std::size_t steps) : steps_(steps) {}

  [[nodiscard]] bool is_cut() const { return steps_ == 0; }

  void printLeft(const llvm::itanium_demangle::Node& node) override {
    if (take_step()) OutputBuffer::printLeft(node);
  }
  void printRight(const llvm::itanium_demangle::Node& node) override {
    if (take_step()) OutputBuffer::printRight(node);
  }

 private:
  bool take_step() {
    if (steps_ > 0) steps_ = getCurrentPosition() > kMostGrowth * kLongestName ? 0 : steps_ - 1;
    return steps_ > 0;
  }

  std::size_t steps_;
};

std::string demangle_cxx(const std::string& name) {
  llvm::ItaniumPartialDemangler parser;
  if (parser.partialDemangle(name.c_str())) return name;
  BoundedOutput output(kMostGrowth * name.size());
  const Text text(parser.finishDemangle(&output));
  return text && !output.is_cut() ? text.get() : name;
}

// ---- Rust ----

// Where a back reference at `at` leads: `B`, a number in base 62, and an underscore.
std::optional<std::size_t> back_reference(std::string_view name, std::size_t at) {
  constexpr std::string_view kDigits =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  if (name[at] != 'B') return std::nullopt;
  std::size_t number = 0;
  for (std::size_t i = at + 1; i < name.size() && number < at; ++i) {
    if (name[i] == '_') {
      number += i > at + 1 ? 1 : 0;
      return number < at ? std::optional(number) : std::nullopt;
    }
    if (kDigits.find(name[i]) == std::string_view::npos) break;
    number = number * kDigits.size() + kDigits.find(name[i]);
  }
  return std::nullopt;
}

// A reference to a plain path stands for no more than the name's own identifiers. Any other may
// stand for all that lies between it and its target.
bool stays_short(std::string_view name) {
  std::vector<std::size_t> length_before = {0};
  std::vector<bool> is_plain_path;  // of the reference at each position
  for (std::size_t at = 0; at < name.size(); ++at) {
    const std::optional<std::size_t> target = back_reference(name, at);
    std::size_t root = target.value_or(at);
    while (root < at && name[root] == 'N') root += 2;
    is_plain_path.push_back(root < at && (name[root] == 'C' || is_plain_path[root]));
    std::size_t length = 1;
    if (target) length = is_plain_path.back() ? at : length_before[at] - length_before[*target];
    length_before.push_back(length_before.back() + length);
    if (length_before.back() > kMostGrowth * kMostGrowth * name.size()) return false;
  }
  return true;
}

std::string demangle_rust(const std::string& name) {
  const Text text(stays_short(std::string_view(name).substr(2)) ? llvm::rustDemangle(name)
                                                                : nullptr);
  return text && std::string_view(text.get()).size() <= kMostGrowth * name.size() ? text.get()
                                                                                  : name;
}

// What `$code$` stands for, or zero.
char unescape(std::string_view code) {
  constexpr std::pair<std::string_view, char> kEscapes[] = {{"SP", '@'}, {"BP", '*'}, {"RF", '&'},
                                                            {"LT", '<'}, {"GT", '>'}, {"LP", '('},
                                                            {"RP", ')'}, {"C", ','}};
  for (const auto& [spelling, character] : kEscapes) {
    if (code == spelling) return character;
  }
  unsigned char value = 0;
  if (code.size() == 3 && code[0] == 'u') std::from_chars(&code[1], &code[2] + 1, value, 16);
  return static_cast<char>(value);
}

// Rust's older scheme is C++'s, with escapes in the identifiers and a hash for the last of them. A
// linker may have undone the C++ part already.
std::string finish_older_rust(std::string name) {
  constexpr std::size_t kHashDigits = 16;
  const std::size_t hash = name.rfind("::h");
  if (hash == std::string::npos || std::min(name.find_first_not_of("0123456789abcdef", hash + 3),
                                            name.size()) != hash + 3 + kHashDigits)
    return name;
  std::string text;
  for (std::string_view rest = std::string_view(name).substr(0, hash); !rest.empty();) {
    if (rest.starts_with("_$") && (text.empty() || text.ends_with(':'))) rest.remove_prefix(1);
    const std::size_t end = rest.starts_with('$') ? rest.find('$', 1) : std::string_view::npos;
    const char escaped = end == std::string_view::npos ? '\0' : unescape(rest.substr(1, end - 1));
    const bool is_separator = rest.starts_with("..");
    text += is_separator ? "::" : std::string(1, escaped != '\0' ? escaped : rest[0]);
    rest.remove_prefix(is_separator ? 2 : escaped != '\0' ? end + 1 : 1);
  }
  return text;
}

}  // namespace

std::string demangle(std::string_view name) {
  std::string text(name);
  if (name.size() > kLongestName) return text;
  if (name.starts_with("_R")) return demangle_rust(text);
  return finish_older_rust(name.starts_with("_Z") ? demangle_cxx(text) : std::move(text));
}

}  // namespace smelt::read
