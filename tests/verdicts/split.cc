// The binary format's grammar, as far as it takes to tell what each byte is for.
#include "tests/verdicts/tokens.h"
#include "translator/ir/instructions.h"
#include "translator/read/binary.h"
#include "translator/read/cursor.h"

namespace smelt::verdicts {
namespace {

using ir::Code;
using read::Section;

class Splitter {
 public:
  explicit Splitter(std::string_view module) : in_(module) {}

  Tokens run() {
    in_.bytes(8, "");
    while (!in_.done()) {
      group(Role::Item, Sort::Section, [&] {
        const std::uint8_t id = byte();
        sized([&] { section(id); });
      });
    }
    return std::move(tokens_);
  }

 private:
  template <typename Read>
  void group(Role role, Sort sort, const Read& read) {
    tokens_.push_back(opening(role, sort));
    read();
    tokens_.push_back({Role::Close});
  }

  template <typename Read>
  void list(Sort sort, const Read& read) {
    group(Role::List, sort, [&] {
      for (std::uint32_t left = in_.count(""); left > 0; --left) group(Role::Item, sort, read);
    });
  }

  // What `read` leaves is payload.
  template <typename Read>
  void sized(const Read& read) {
    read::Cursor inside = in_.part("");
    std::swap(in_, inside);
    group(Role::Sized, Sort::None, [&] {
      read();
      payload(in_.remaining());
    });
    in_ = inside;
  }

  std::uint64_t add(Role role, std::uint64_t value) {
    tokens_.push_back({role, value});
    return value;
  }
  std::uint8_t byte() { return add(Role::Byte, in_.byte("")); }
  std::uint64_t number(Role role = Role::Number) { return add(role, in_.integer(64, false, "")); }
  void index() { number(Role::Index); }
  void payload(std::size_t size) {
    while (size-- > 0) add(Role::Payload, in_.byte(""));
  }
  void string() {
    sized([] {});
  }
  void type(Role role = Role::ValueType) {
    const std::uint8_t prefix = in_.peek("") == 0x63 || in_.peek("") == 0x64 ? in_.byte("") : 0;
    tokens_.push_back({role, in_.integer(33, true, ""), prefix});
  }
  void indices() {
    list(Sort::Index, [&] { index(); });
  }
  void types() {
    list(Sort::Value, [&] { type(); });
  }

  void section(std::uint8_t id) {
    const auto section = static_cast<Section>(id);
    if (section == Section::Custom) return string();
    if (section == Section::Start || section == Section::DataCount) return index();
    list(static_cast<Sort>(id), [&] { entry(section); });
  }

  void entry(Section section) {
    switch (section) {
      case Section::Type:
        if (in_.peek("") != 0x4e) return group(Role::Part, Sort::Subtype, [&] { subtype(); });
        byte();
        return list(Sort::Subtype, [&] { subtype(); });
      case Section::Import:
        string();
        string();
        return item(static_cast<ir::Kind>(byte()));
      case Section::Function: return item(ir::Kind::Func);
      case Section::Table:
        if (in_.peek("") != 0x40) return item(ir::Kind::Table);
        byte();
        byte();
        item(ir::Kind::Table);
        return constant();
      case Section::Memory: return item(ir::Kind::Memory);
      case Section::Tag: return item(ir::Kind::Tag);
      case Section::Global: item(ir::Kind::Global); return constant();
      case Section::Export:
        string();
        byte();
        return index();
      case Section::Element: return elements();
      case Section::Code: return sized([&] { body(); });
      default: return data();
    }
  }

  void subtype() {
    group(Role::Part, Sort::Supertypes, [&] {
      if (in_.peek("") != 0x4f && in_.peek("") != 0x50) return;
      byte();
      indices();
    });
    const auto field = [&] {
      type();
      byte();
    };
    group(Role::Part, Sort::Composite, [&] {
      const std::uint8_t form = byte();
      if (form == 0x5e) return group(Role::Part, Sort::Field, field);
      if (form == 0x5f) return list(Sort::Field, field);
      types();
      types();
    });
  }

  void item(ir::Kind kind) {
    switch (kind) {
      case ir::Kind::Tag: byte(); [[fallthrough]];
      case ir::Kind::Func: return index();
      case ir::Kind::Table: type(); [[fallthrough]];
      case ir::Kind::Memory:
        return group(Role::Part, Sort::Limits, [&] {
          const unsigned flags = byte();
          number();
          if ((flags & 1) != 0) number();
          if ((flags & 8) != 0) number();
        });
      case ir::Kind::Global: type(); byte();
    }
  }

  void elements() {
    const unsigned flags = byte();
    if (flags % 4 == 2) index();
    if (flags % 2 == 0) constant();
    if (flags % 4 != 0) flags < 4 ? void(byte()) : type();
    if (flags < 4) return indices();
    list(Sort::Element, [&] { constant(); });
  }

  void data() {
    const unsigned flags = byte();
    if (flags == 2) index();
    if (flags != 1) constant();
    string();
  }

  void body() {
    list(Sort::Locals, [&] {
      number();
      type();
    });
    code();
  }

  void constant() {
    group(Role::Part, Sort::Constant, [&] { code(); });
  }

  void code() {
    for (int depth = 1; depth > 0;)
      group(Role::Item, Sort::Instruction, [&] { depth += instruction(); });
  }

  // Returns what it adds to the depth of blocks.
  int instruction() {
    const std::uint8_t first = byte();
    const bool is_prefix = first >= ir::kFirstPrefix && first <= ir::kLastPrefix;
    const ir::Encoding* encoding =
        is_prefix ? ir::find_encoding(first, number(Role::Index)) : ir::find_encoding(0, first);
    if (encoding == nullptr) in_.malformed(in_.offset(), "expected an instruction");
    for (const char letter : encoding->immediates) immediate(letter);
    if (encoding->code == Code::End || encoding->code == Code::Delegate) return -1;
    return encoding->immediates.starts_with('b') ? 1 : 0;
  }

  void immediate(char letter) {
    switch (letter) {
      case 'L': indices(); [[fallthrough]];
      case 'x':
      case 'y': return index();
      case 'i':
      case 'I': add(Role::Signed, in_.integer(64, true, "")); return;
      case 'f': return payload(4);
      case 'F': return payload(8);
      case 'v': return payload(16);
      case 'b': return type(Role::BlockType);
      case 'T': return types();
      case 'c':
        byte();
        index();
        type(Role::HeapType);
        [[fallthrough]];
      case 'h':
      case 'r': return type(Role::HeapType);
      case 'C':
        return list(Sort::Clause, [&] {
          if (byte() < 2) index();
          index();
        });
      case 'm':
        if (number(Role::Index) >= 64) index();
        number();
        return;
      case 'l':
      case '0': byte();
    }
  }

  read::Cursor in_;
  Tokens tokens_;
};

}  // namespace

Tokens split(std::string_view module) { return Splitter(module).run(); }

}  // namespace smelt::verdicts
