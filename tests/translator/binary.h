// Binary modules, for what the text format cannot say.
#pragma once

#include "tests/translator/translate.h"

namespace smelt {

using namespace std::string_literals;

inline const std::string kHeader = "\0asm\1\0\0\0"s;

inline std::string repeat(std::string_view text, std::size_t count) {
  std::string result;
  for (std::size_t i = 0; i < count; ++i) result += text;
  return result;
}

inline std::string leb(std::size_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  return bytes + static_cast<char>(number);
}

inline std::string section(char id, const std::string& content) {
  return id + leb(content.size()) + content;
}

// A binary with one function that takes and returns nothing.
inline std::string with_body(const std::string& body) {
  return kHeader + section(1, "\1\x60\0\0"s) + section(3, "\1\0"s) +
         section(10, "\1" + leb(body.size()) + body);
}

// "CLASS at PLACE: CAUSE", or nothing if the module is accepted.
inline std::string refusal(const std::string& bytes) {
  try {
    read_module(bytes);
    return "";
  } catch (const ModuleError& error) {
    return std::string(name_of(class_of(error))) + " at " + error.place() + ": " + error.what();
  }
}

}  // namespace smelt
