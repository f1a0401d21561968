#include "tests/verdicts/tokens.h"

namespace smelt::verdicts {
namespace {

void append_number(std::string& out, std::uint64_t value, bool is_signed, unsigned padding) {
  const std::uint64_t fill = is_signed && value >> 63 != 0 ? UINT64_MAX : 0;
  for (bool more = true; more;) {
    const unsigned low = value & 0x7f;
    value = value >> 7 | fill << 57;
    more = value != fill || (is_signed && (low & 0x40) != (fill & 0x40)) || padding-- > 0;
    out += static_cast<char>(more ? low | 0x80 : low);
  }
}

// Appends the tokens up to the next Close at this level, and returns how many items they are.
std::size_t append_group(std::string& out, const Tokens& tokens, std::size_t& at) {
  std::size_t items = 0;
  while (at < tokens.size()) {
    const Token& token = tokens[at++];
    switch (token.role) {
      case Role::Close: return items;
      case Role::Sized:
      case Role::List: {
        const std::size_t start = out.size();
        const std::size_t count = append_group(out, tokens, at);
        std::string length;
        append_number(length, (token.role == Role::List ? count : out.size() - start) + token.skew,
                      false, token.padding);
        out.insert(start, length);
        break;
      }
      case Role::Item: ++items; [[fallthrough]];
      case Role::Part: append_group(out, tokens, at); break;
      case Role::Byte:
      case Role::Payload: out += static_cast<char>(token.value); break;
      default:
        if (token.prefix != 0) out += static_cast<char>(token.prefix);
        append_number(out, token.value, token.role >= Role::Signed, token.padding);
    }
  }
  return items;
}

}  // namespace

std::size_t end_of(const Tokens& tokens, std::size_t start) {
  for (int depth = 0;; ++start) {
    if (tokens[start].opens()) ++depth;
    if (tokens[start].role == Role::Close && --depth == 0) return start + 1;
  }
}

std::string join(const Tokens& tokens) {
  std::string out("\0asm\1\0\0\0", 8);
  out.reserve(2 * tokens.size());
  std::size_t at = 0;
  append_group(out, tokens, at);
  return out;
}

}  // namespace smelt::verdicts
