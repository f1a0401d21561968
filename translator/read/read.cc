// Tells what kind of input this is, and says so plainly when it is not a module.
#include <fmt/format.h>

#include <string>

#include "translator/read/binary.h"
#include "translator/read/limits.h"
#include "translator/read/text.h"
#include "translator/translator.h"

namespace smelt {
namespace {

using namespace std::string_view_literals;
using Kind = ModuleError::Kind;

constexpr std::string_view kMagic = "\0asm"sv;
constexpr std::size_t kHeaderSize = 8;

[[noreturn]] void refuse(const std::string& cause) {
  throw ModuleError(Kind::Malformed, "", cause);
}

[[noreturn]] void refuse_component() {
  throw ModuleError(Kind::Component, "",
                    "this is a component; smelt supports core modules, not the component model");
}

ir::Module read_binary(std::string_view bytes) {
  if (bytes.size() < kHeaderSize) refuse("the module is truncated: its header is incomplete");
  if (bytes[4] != 0 && bytes.substr(6, 2) == "\1\0"sv) refuse_component();
  return read::decode(bytes);
}

// What Windows tools write when asked for "Unicode".
std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t i) {
    if (i + 1 >= bytes.size()) refuse("the UTF-16 text is truncated");
    return static_cast<std::uint32_t>(static_cast<std::uint8_t>(bytes[big_endian ? i : i + 1])
                                          << 8 |
                                      static_cast<std::uint8_t>(bytes[big_endian ? i + 1 : i]));
  };
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); i += 2) {
    std::uint32_t code = unit(i);
    if (code >> 10 == 0x36) code = 0x10000 + ((code & 0x3ff) << 10) + (unit(i += 2) & 0x3ff);
    const int extra = (code >= 0x80 ? 1 : 0) + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
    const std::uint32_t lead = extra == 0 ? 0 : 0xff80U >> extra;
    text += static_cast<char>(lead | code >> (6 * extra));
    for (int k = extra; k-- > 0;) text += static_cast<char>(0x80 | (code >> (6 * k) & 0x3f));
  }
  return text;
}

// The text after leading white space and line comments.
std::string_view skip_preamble(std::string_view text) {
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!text.starts_with(";;")) return text;
    text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  }
}

ir::Module read_text(std::string_view text) {
  const std::string_view start = skip_preamble(text);
  if (start.empty()) refuse("the file holds no module, only blank lines or comments");
  if (start.starts_with('<')) refuse("this is an HTML or XML page, not a WebAssembly module");
  if (start.starts_with("\x1f\x8b")) refuse("this is a gzip file; decompress it first");
  if (!start.starts_with('(')) {
    refuse("this is not a WebAssembly module: it starts with neither \\0asm nor `(`");
  }
  if (skip_preamble(start.substr(1)).starts_with("component")) refuse_component();
  const std::string binary = read::assemble(text);
  try {
    return read::decode(binary);
  } catch (const ModuleError& error) {
    // An offset in a binary that the user never sees would only mislead.
    throw ModuleError(error.kind(), "", error.what());
  }
}

}  // namespace

ir::Module read_module(std::string_view bytes) {
  if (bytes.empty()) refuse("the file is empty");
  if (bytes.size() > limits::kModuleBytes) {
    throw ModuleError(Kind::OverLimit, "", fmt::format("more than {} bytes", limits::kModuleBytes));
  }
  if (kMagic.starts_with(bytes.substr(0, kMagic.size()))) return read_binary(bytes);
  if (bytes.starts_with("\xff\xfe")) return read_text(from_utf16(bytes.substr(2), false));
  if (bytes.starts_with("\xfe\xff")) return read_text(from_utf16(bytes.substr(2), true));
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  return read_text(bytes);
}

}  // namespace smelt
