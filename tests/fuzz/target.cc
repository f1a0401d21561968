// The libFuzzer target: any bytes, binary or text, through the reader, the passes and the emitter.
// A ModuleError is the right answer to bad input. Any other exception ends the process.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string_view>

#include "tests/fuzz/translate.h"

namespace {

// The atom, or the whole list, that begins at or after `from`. Empty if there is none.
std::string_view element_after(std::string_view text, std::size_t from) {
  from = text.find_first_not_of(" \n)", text.find_first_of(" \n", from));
  if (from == std::string_view::npos) return {};
  text.remove_prefix(from);
  if (text[0] != '(') return text.substr(0, text.find_first_of(" \n()"));
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += text[i] == '(' ? 1 : text[i] == ')' ? -1 : 0;
    if (depth == 0) return text.substr(0, i + 1);
  }
  return {};
}

// Puts one element of the text in place of another that begins alike, or beside it.
std::string graft(std::string_view text, std::minstd_rand& random) {
  const std::string_view old = element_after(text, random() % text.size());
  if (old.empty()) return {};
  const std::string_view start = old.substr(0, old[0] == '(' ? 4 : old[0] == '$' ? 1 : 0);
  for (int attempt = 0; attempt < 32; ++attempt) {
    const std::string_view other = element_after(text, random() % text.size());
    if (other.empty() || other == old || !other.starts_with(start)) continue;
    return std::string(text).replace(old.data() - text.data(), random() % 4 == 0 ? 0 : old.size(),
                                     std::string(other) + ' ');
  }
  return {};
}

}  // namespace

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t capacity);

// Changing bytes seldom leaves text valid, and only valid modules reach the passes.
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t capacity,
                                    unsigned seed) {
  std::minstd_rand random(seed);
  const bool is_text = size > 0 && data[0] != 0;
  if (is_text && random() % 3 != 0) {
    const std::string grafted = graft({reinterpret_cast<const char*>(data), size}, random);
    if (!grafted.empty() && grafted.size() <= capacity) {
      std::ranges::copy(grafted, data);
      return grafted.size();
    }
  }
  // Nor is a binary's length easy to change, since each section states its own.
  return LLVMFuzzerMutate(data, size, !is_text && size > 0 && random() % 2 == 0 ? size : capacity);
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  smelt::fuzz::translate({reinterpret_cast<const char*>(data), size}, "wasm");
  return 0;
}
}
