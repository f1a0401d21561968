// Tells what kind of input this is, and says so plainly when it is not a module.
#include <fmt/format.h>

#include <algorithm>
#include <array>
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

// ---- Binaries that were treated as text ----

bool decodes(std::string_view bytes) {
  try {
    read::decode(bytes);
    return true;
  } catch (const ModuleError& error) {
    return error.kind() != Kind::Malformed;
  }
}

// Where the last whole section ends, going by the sections' sizes alone.
std::size_t end_of_sections(std::string_view bytes) {
  for (std::size_t end = kHeaderSize;;) {
    std::size_t at = end + 1;
    std::uint64_t size = 0;
    for (int shift = 0;; shift += 7) {
      if (at >= bytes.size() || shift > 28) return end;
      const auto byte = static_cast<std::uint8_t>(bytes[at++]);
      size |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) break;
    }
    if (size > bytes.size() - at) return end;
    end = at + size;
  }
}

// A newline is also the code section's id, so a module that was cut off there looks much the same.
// Only one with a stray newline is whole without it.
bool has_stray_newline(std::string_view bytes) {
  const std::size_t end = end_of_sections(bytes);
  return end < bytes.size() && bytes.find_first_not_of("\r\n", end) == std::string_view::npos &&
         decodes(bytes.substr(0, end));
}

// The conversion cannot always be undone, but chance does not put a CR before each of many LFs.
bool has_converted_newlines(std::string_view bytes) {
  constexpr std::size_t kBeyondChance = 4;
  std::string undone;
  for (const char byte : bytes) {
    if (byte == '\n') {
      if (!undone.ends_with('\r')) return false;
      undone.pop_back();
    }
    undone += byte;
  }
  const std::size_t count = bytes.size() - undone.size();
  return count >= kBeyondChance || (count > 0 && decodes(undone));
}

// Decoding a binary as UTF-8 puts U+FFFD for most bytes above 127.
bool has_replaced_bytes(std::string_view bytes) {
  std::size_t replacements = 0;
  for (std::size_t at = 0; (at = bytes.find("\xef\xbf\xbd", at)) != std::string_view::npos; ++at) {
    ++replacements;
  }
  const auto is_high = [](char byte) { return static_cast<std::uint8_t>(byte) >= 0x80; };
  return 3 * replacements > static_cast<std::size_t>(std::ranges::count_if(bytes, is_high)) / 2;
}

[[noreturn]] void refuse_as_mangled(std::string_view symptom) {
  refuse(fmt::format(
      "this binary module was damaged by being treated as text: {}; copy it again in binary mode",
      symptom));
}

ir::Module read_binary(std::string_view bytes) {
  if (bytes.size() < kHeaderSize) refuse("the module is truncated: its header is incomplete");
  if (bytes[4] != 0 && bytes.substr(6, 2) == "\1\0"sv) refuse_component();
  try {
    return read::decode(bytes);
  } catch (const ModuleError&) {
    if (end_of_sections(bytes) == bytes.size()) throw;
    if (has_stray_newline(bytes)) {
      refuse(
          fmt::format("a stray newline follows the end of the module; keep only the first {} bytes",
                      end_of_sections(bytes)));
    }
    if (has_converted_newlines(bytes)) refuse_as_mangled("its newlines were converted to CRLF");
    if (has_replaced_bytes(bytes)) refuse_as_mangled("it was converted to UTF-8");
    throw;
  }
}

// ---- Text, and what is neither ----

struct Impostor {
  std::string_view start;
  std::string_view cause;
};

constexpr auto kImpostors = std::to_array<Impostor>({
    {"version https://git-lfs",
     "this is a Git LFS pointer, not the module; fetch that with `git lfs pull`"},
    {"/annex/objects/",
     "this is a git-annex pointer, not the module; fetch that with `git annex get`"},
    {"<", "this is an HTML or XML page, not a WebAssembly module"},
    {"{", "this looks like JSON, not a WebAssembly module"},
    {"AGFzbQ", "this is a module in base64; decode it first"},
    {"\x1f\x8b", "this is a gzip file; decompress it first"},
    {"\x28\xb5\x2f\xfd", "this is a zstd file; decompress it first"},
    {"\3757zXZ", "this is an xz file; decompress it first"},
    {"BZh", "this is a bzip2 file; decompress it first"},
    {"PK\3\4", "this is a zip archive; extract the module first"},
    {"!<arch>", "this is a static library; link it into a module first"},
    {"\177ELF", "this is a native executable or object, not a WebAssembly module"},
});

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

ir::Module read_text(std::string_view text, const ReadOptions& options) {
  const std::string_view start = skip_preamble(text);
  if (start.empty()) refuse("the file holds no module, only blank lines or comments");
  if (start.starts_with(kMagic))
    refuse_as_mangled("it has gained a byte order mark or a first line");
  for (const Impostor& impostor : kImpostors) {
    if (start.starts_with(impostor.start)) refuse(std::string(impostor.cause));
  }
  if (!start.starts_with('(')) {
    refuse("this is not a WebAssembly module: it starts with neither \\0asm nor `(`");
  }
  if (skip_preamble(start.substr(1)).starts_with("component")) refuse_component();
  return read::decode_text(text, options);
}

}  // namespace

ir::Module read_module(std::string_view bytes, const ReadOptions& options) {
  if (bytes.empty()) refuse("the file is empty");
  if (bytes.size() > limits::kModuleBytes) {
    throw ModuleError(Kind::OverLimit, "", fmt::format("more than {} bytes", limits::kModuleBytes));
  }
  if (kMagic.starts_with(bytes.substr(0, kMagic.size()))) return read_binary(bytes);
  if (bytes.starts_with("\xff\xfe")) return read_text(from_utf16(bytes.substr(2), false), options);
  if (bytes.starts_with("\xfe\xff")) return read_text(from_utf16(bytes.substr(2), true), options);
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  return read_text(bytes, options);
}

}  // namespace smelt
