// The formats are those of the System V ABI for AMD64, and of sections 6.2 and 6.4 of DWARF 5.
#include "translator/emit/x64/object.h"

#include <array>
#include <cstring>
#include <span>
#include <utility>

namespace smelt::emit::x64 {
namespace {

using namespace std::string_view_literals;

enum Section : std::uint8_t {
  kText = 1,
  kTextRelocations,
  kFrames,
  kFrameRelocations,
  kLines,
  kLineRelocations,
  kSymbols,
  kNames,
  kStackNote,  // that it is there, and empty, keeps the stack from being executable
  kSectionCount,
};

constexpr std::size_t kCodeAlignment = 16;

// DWARF's numbers for the registers, in the order of Reg.
constexpr std::array<std::uint8_t, 16> kDwarfRegisters = {0, 2, 1,  3,  7,  6,  4,  5,
                                                          8, 9, 10, 11, 12, 13, 14, 15};

// What all frames share. Addresses are four bytes and relative. Offsets count words downwards. On
// entry the frame begins at rsp + 8, with the return address.
constexpr std::string_view kCommonEntry = "\0\0\0\0\1zR\0\1\x78\x10\1\x1b\x0c\7\x08\x90\1"sv;

constexpr std::string_view kAfterPush = "\x41\x0e\x10\x86\2";  // rsp + 16; rbp is the second word
constexpr std::string_view kAfterMove = "\x43\x0d\6";          // rbp + 16
constexpr std::string_view kAfterLeave = "\x0c\7\x08\xc6";     // rsp + 8; rbp is restored
constexpr std::uint32_t kPushAndMoveBytes = 4;

// The header of a line program of version 2, after its length. It has one file and no directory.
// With a line range of one, a special opcode only moves the address and adds a row.
constexpr std::string_view kLineHeader =
    "\2\0\x1b\0\0\0\1\1\0\1\x0d\0\1\1\1\1\0\0\0\1\0\0\1\0wasm\0\0\0\0\0"sv;
constexpr std::string_view kSetAddress = "\0\x09\2"sv;
constexpr std::string_view kEndSequence = "\0\1\1"sv;
constexpr char kAdvanceAddress = 2, kAdvanceLine = 3;
constexpr std::uint32_t kFirstSpecial = 13;

// A positive number is valid as an unsigned one too.
void add_signed(std::string& bytes, std::int64_t number) {
  for (; number < -64 || number >= 64; number >>= 7) bytes += static_cast<char>(number | 0x80);
  bytes += static_cast<char>(number & 0x7f);
}

template <typename Item>
std::string_view bytes_of(std::span<const Item> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

template <typename Item>
std::string_view bytes_of(const std::vector<Item>& items) {
  return bytes_of(std::span(items));
}

std::string word(std::size_t value) {
  const auto narrow = static_cast<std::uint32_t>(value);
  return std::string(bytes_of(std::span(&narrow, 1)));
}

void pad(std::string& bytes, std::size_t alignment, char filler = '\0') {
  bytes.resize((bytes.size() + alignment - 1) / alignment * alignment, filler);
}

void add_entry(std::string& frames, std::string entry) {
  pad(entry, 4);
  frames += word(entry.size()) + entry;
}

Elf64_Xword relocation_type(Reference::To to) {
  if (to == Reference::To::Thread) return R_X86_64_GOTTPOFF;
  return to == Reference::To::Counters ? R_X86_64_PC32 : R_X86_64_PLT32;
}

}  // namespace

Object::Object() : lines_(word(0).append(kLineHeader)), names_(1, '\0'), symbols_(1) {
  add_entry(frames_, std::string(kCommonEntry));
}

Elf64_Word Object::add_name(std::string_view name) {
  const auto offset = static_cast<Elf64_Word>(names_.size());
  names_.append(name).push_back('\0');
  return offset;
}

Object::Symbol Object::declare(std::string_view name, unsigned char type) {
  symbols_.push_back({.st_name = add_name(name),
                      .st_info = static_cast<unsigned char>(ELF64_ST_INFO(STB_GLOBAL, type))});
  return static_cast<Symbol>(symbols_.size() - 1);
}

void Object::define(Symbol symbol, const Code& code,
                    const std::function<Symbol(const Reference&)>& symbol_of) {
  pad(text_, kCodeAlignment, '\xcc');
  symbols_[symbol] = {.st_name = symbols_[symbol].st_name,
                      .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                      .st_other = STV_HIDDEN,
                      .st_shndx = kText,
                      .st_value = text_.size(),
                      .st_size = code.bytes.size()};
  for (const Reference& reference : code.references) {
    text_relocations_.push_back({text_.size() + reference.offset,
                                 ELF64_R_INFO(symbol_of(reference), relocation_type(reference.to)),
                                 -4});
  }
  text_ += code.bytes;
  describe_frame(symbol, code);
  describe_lines(symbol, code);
}

void Object::describe_lines(Symbol symbol, const Code& code) {
  lines_ += kSetAddress;
  line_relocations_.push_back({lines_.size(), ELF64_R_INFO(symbol, R_X86_64_64), 0});
  lines_.append(8, '\0');
  Code::Line last = {0, 1};
  for (const Code::Line& next : code.lines) {
    std::uint32_t distance = next.start - last.start;
    if (kFirstSpecial + distance > UINT8_MAX)
      add_signed(lines_ += kAdvanceAddress, std::exchange(distance, 0));
    add_signed(lines_ += kAdvanceLine, std::int64_t{next.line} - last.line);
    lines_ += static_cast<char>(kFirstSpecial + distance);
    last = next;
  }
  add_signed(lines_ += kAdvanceAddress, static_cast<std::int64_t>(code.bytes.size() - last.start));
  lines_ += kEndSequence;
}

void Object::describe_frame(Symbol symbol, const Code& code) {
  frame_relocations_.push_back({frames_.size() + 8, ELF64_R_INFO(symbol, R_X86_64_PC32), 0});
  std::string entry = word(frames_.size() + 4) + word(0) + word(code.bytes.size()) + '\0';
  entry.append(kAfterPush).append(kAfterMove);
  entry += static_cast<char>(0x40 | (code.saved_at - kPushAndMoveBytes));
  char slot = 2;
  for (const Reg reg : code.saved) {
    entry += static_cast<char>(0x80 | kDwarfRegisters[static_cast<std::size_t>(reg)]);
    entry += ++slot;
  }
  entry.append('\4' + word(code.bytes.size() - 1 - code.saved_at)).append(kAfterLeave);
  add_entry(frames_, std::move(entry));
}

std::string Object::finish() {
  std::vector<Elf64_Shdr> sections(kSectionCount);
  const auto relocations_of = [&](std::string_view name, Section target) {
    return Elf64_Shdr{.sh_name = add_name(name),
                      .sh_type = SHT_RELA,
                      .sh_flags = SHF_INFO_LINK,
                      .sh_link = kSymbols,
                      .sh_info = target,
                      .sh_entsize = sizeof(Elf64_Rela)};
  };
  sections[kText] = {add_name(".text"), SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR};
  sections[kTextRelocations] = relocations_of(".rela.text", kText);
  sections[kFrames] = {add_name(".eh_frame"), SHT_PROGBITS, SHF_ALLOC};
  sections[kFrameRelocations] = relocations_of(".rela.eh_frame", kFrames);
  sections[kLines] = {add_name(".debug_line"), SHT_PROGBITS};
  sections[kLineRelocations] = relocations_of(".rela.debug_line", kLines);
  sections[kSymbols] = {.sh_name = add_name(".symtab"),
                        .sh_type = SHT_SYMTAB,
                        .sh_link = kNames,
                        .sh_info = 1,
                        .sh_entsize = sizeof(Elf64_Sym)};
  sections[kNames] = {add_name(".strtab"), SHT_STRTAB};
  sections[kStackNote] = {add_name(".note.GNU-stack"), SHT_PROGBITS};

  std::string file(sizeof(Elf64_Ehdr), '\0');
  const auto fill = [&](Section section, std::string_view bytes, std::size_t alignment) {
    pad(file, alignment);
    sections[section].sh_offset = file.size();
    sections[section].sh_size = bytes.size();
    sections[section].sh_addralign = alignment;
    file += bytes;
  };
  fill(kText, text_, kCodeAlignment);
  fill(kTextRelocations, bytes_of(text_relocations_), 8);
  fill(kFrames, frames_, 4);
  fill(kFrameRelocations, bytes_of(frame_relocations_), 8);
  fill(kLines, lines_.replace(0, 4, word(lines_.size() - 4)), 1);
  fill(kLineRelocations, bytes_of(line_relocations_), 8);
  fill(kSymbols, bytes_of(symbols_), 8);
  fill(kNames, names_, 1);
  fill(kStackNote, {}, 1);
  pad(file, 8);

  const Elf64_Ehdr header = {
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_REL,
      .e_machine = EM_X86_64,
      .e_version = EV_CURRENT,
      .e_shoff = file.size(),
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = kSectionCount,
      .e_shstrndx = kNames};
  std::memcpy(file.data(), &header, sizeof header);
  return file.append(bytes_of(sections));
}

}  // namespace smelt::emit::x64
