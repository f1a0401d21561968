#include "tests/verdicts/invent.h"

#include <algorithm>
#include <bit>

#include "translator/read/binary.h"

namespace smelt::verdicts {
namespace {

using ir::Code;
using read::Section;

// The signed number whose LEB128 is this one byte.
constexpr std::uint64_t negative(unsigned byte) { return std::uint64_t{byte} - 0x80; }

constexpr Sort entry_of(Section section) { return static_cast<Sort>(section); }

const ir::Encoding& encoding_of(Code code) {
  return *std::ranges::find(ir::encodings(), code, &ir::Encoding::code);
}

}  // namespace

std::uint64_t Inventor::index() {
  if (random_.one_in(40)) return random_.pick<std::uint64_t>({64, 112, UINT32_MAX, 1ULL << 32});
  return random_.below(random_.pick({1, 2, 4, 10}));
}

std::uint64_t Inventor::heap_type() {
  if (random_.one_in(3)) return index();
  return negative(uses_gc_ ? random_.between(0x69, 0x74) : random_.pick({0x70, 0x70, 0x6f, 0x69}));
}

void Inventor::leaf(Role role) {
  Token token = {role};
  switch (role) {
    case Role::Byte: token.value = random_.below(random_.pick({2, 4, 8, 32, 256})); break;
    case Role::Payload: token.value = random_.below(random_.pick({40, 256})); break;
    case Role::Index: token.value = index(); break;
    case Role::Number:
      token.value = random_.one_in(2)
                        ? index()
                        : (1ULL << random_.pick({4, 16, 32, 32, 48, 63})) + random_.between(-1, 1);
      break;
    case Role::Signed: token.value = random_.integer(); break;
    case Role::HeapType: token.value = heap_type(); break;
    default:
      if (role == Role::BlockType && !random_.one_in(3)) {
        token.value = random_.one_in(2) ? negative(0x40) : index();
      } else if (random_.one_in(30)) {
        token.value = negative(random_.between(0x40, 0x7f));
      } else if (random_.one_in(2)) {
        token.value = negative(random_.between(0x7b, 0x7f));
      } else {
        token.value = heap_type();
        if (token.value >> 63 == 0 || random_.one_in(2)) token.prefix = random_.between(0x63, 0x64);
      }
  }
  tokens.push_back(token);
}

void Inventor::list(Sort sort, int most) {
  tokens.push_back(opening(Role::List, sort));
  for (int left = random_.between(0, most); left > 0; --left) group(Role::Item, sort);
  tokens.push_back({Role::Close});
}

bool Inventor::group(Role role, Sort sort) {
  if (sort == Sort::Instruction) return instruction(any_encoding()), true;
  tokens.push_back(opening(role, sort));
  const bool is_made = contents(sort);
  tokens.push_back({Role::Close});
  return is_made;
}

bool Inventor::contents(Sort sort) {
  if (sort == entry_of(Section::Type)) {
    if (!uses_gc_ || random_.one_in(2)) return group(Role::Part, Sort::Subtype);
    byte(0x4e);
    return list(Sort::Subtype, 3), true;
  }
  if (sort == entry_of(Section::Memory)) return group(Role::Part, Sort::Limits);
  if (sort == entry_of(Section::Tag)) return byte(0), contents(Sort::Index);
  if (sort == entry_of(Section::Global))
    return contents(Sort::Field) && group(Role::Part, Sort::Constant);
  if (sort == entry_of(Section::Table)) {
    byte(0x40);
    byte(0);
    leaf(Role::ValueType);
    return group(Role::Part, Sort::Limits) && group(Role::Part, Sort::Constant);
  }
  switch (sort) {
    case Sort::Subtype:
      return group(Role::Part, Sort::Supertypes) && group(Role::Part, Sort::Composite);
    case Sort::Supertypes:
      if (!uses_gc_ || random_.one_in(4)) break;
      byte(random_.pick({0x4f, 0x50, 0x50}));
      list(Sort::Index, random_.pick({1, 1, 1, 2}));
      break;
    case Sort::Composite: {
      const int form = uses_gc_ ? random_.between(0x5e, 0x60) : 0x60;
      byte(form);
      if (form == 0x5e) return group(Role::Part, Sort::Field);
      list(form == 0x5f ? Sort::Field : Sort::Value, 2);
      if (form == 0x60) list(Sort::Value, 2);
      break;
    }
    case Sort::Field:
      leaf(Role::ValueType);
      if (uses_gc_ && random_.one_in(4))
        tokens.back() = {Role::ValueType, negative(random_.between(0x77, 0x78))};
      byte(random_.below(2));
      break;
    case Sort::Locals: tokens.push_back({Role::Number, 1}); [[fallthrough]];
    case Sort::Value: leaf(Role::ValueType); break;
    case Sort::Index: leaf(Role::Index); break;
    case Sort::Limits: {
      const unsigned flags = random_.below(random_.pick({2, 8, 8, 16}));
      byte(flags);
      leaf(Role::Number);
      if ((flags & 1) != 0) leaf(Role::Number);
      if ((flags & 8) != 0) tokens.push_back({Role::Number, random_.pick<unsigned>({0, 0, 1, 16})});
      break;
    }
    case Sort::Element: return group(Role::Part, Sort::Constant);
    case Sort::Constant:
      operand('?');
      if (random_.one_in(3)) instruction(any_encoding());
      instruction(Code::End);
      break;
    case Sort::Clause: {
      const unsigned kind = random_.below(4);
      byte(kind);
      if (kind < 2) leaf(Role::Index);
      leaf(Role::Index);
      break;
    }
    default: return false;
  }
  return true;
}

// ---- Instructions ----

// Numeric instructions and accesses are the most, but have the fewest rules.
const ir::Encoding& Inventor::any_encoding() {
  const bool wants_rare = !random_.one_in(4);
  while (true) {
    const ir::Encoding& encoding = random_.among(ir::encodings());
    if (encoding.feature == ir::Feature::Gc && !uses_gc_) continue;
    if (encoding.feature == ir::Feature::WideArithmetic && uses_gc_) continue;  // no judge has both
    if (wants_rare == (encoding.code != Code::Numeric && encoding.code != Code::Access))
      return encoding;
  }
}

void Inventor::instruction(Code code) { instruction(encoding_of(code)); }

void Inventor::opcode(const ir::Encoding& encoding) {
  tokens.push_back(opening(Role::Item, Sort::Instruction));
  if (encoding.opcode < 0x100) return byte(encoding.opcode);
  byte(encoding.opcode >> 16);
  tokens.push_back({Role::Index, encoding.opcode & 0xffff});
}

void Inventor::instruction(const ir::Encoding& encoding) {
  opcode(encoding);
  for (const char letter : encoding.immediates) immediate(encoding, letter);
  tokens.push_back({Role::Close});
}

void Inventor::immediate(const ir::Encoding& encoding, char letter) {
  switch (letter) {
    case 'L': list(Sort::Index, 3); [[fallthrough]];
    case 'x':
    case 'y': return leaf(Role::Index);
    case 'i':
    case 'I': return tokens.push_back({Role::Signed, 1});
    case 'f':
    case 'F':
    case 'v':
      return void(tokens.insert(tokens.end(),
                                letter == 'v'   ? 16
                                : letter == 'F' ? 8
                                                : 4,
                                {Role::Payload, random_.pick<unsigned>({0, 31, 32})}));
    case 'b': return leaf(Role::BlockType);
    case 'T': return list(Sort::Value, 2);
    case 'C': return list(Sort::Clause, 2);
    case 'c':
      byte(random_.below(4));
      leaf(Role::Index);
      leaf(Role::HeapType);
      [[fallthrough]];
    case 'h':
    case 'r': return leaf(Role::HeapType);
    case 'm': {
      const bool names_memory = random_.one_in(3);
      const unsigned alignment =
          random_.one_in(3) ? random_.below(6) : std::countr_zero(encoding.size);
      tokens.push_back({Role::Index, names_memory ? alignment + 64 : alignment});
      if (names_memory) leaf(Role::Index);
      return leaf(random_.one_in(4) ? Role::Number : Role::Index);
    }
    case 'l': return byte(random_.pick({0, 1, 2, 3, 4, 7, 8, 15, 16}));
    case '0': return byte(0);
  }
}

// An instruction that pushes a value of the type with this letter in ops.def, or else of any type.
void Inventor::operand(char letter) {
  switch (letter) {
    case 'i': return instruction(Code::I32Const);
    case 'I': return instruction(Code::I64Const);
    case 'f': return instruction(Code::F32Const);
    case 'F': return instruction(Code::F64Const);
    case 'v': return instruction(Code::V128Const);
    default:
      instruction(random_.pick({Code::I32Const, Code::I32Const, Code::I64Const, Code::RefNull,
                                Code::RefNull, Code::RefFunc, Code::LocalGet, Code::GlobalGet}));
  }
}

void Inventor::trial_block() {
  const bool has_type = random_.one_in(3);
  opcode(encoding_of(Code::Block));
  tokens.push_back({Role::BlockType, negative(0x40)});
  tokens.push_back({Role::Close});
  if (has_type) instruction(random_.pick({Code::Block, Code::Loop, Code::Try, Code::TryTable}));

  // After `unreachable`, only the operands that are there have to fit.
  if (!random_.one_in(4)) instruction(Code::Unreachable);
  const ir::Encoding& subject = any_encoding();
  if (subject.code == Code::Numeric || subject.code == Code::Access) {
    if (subject.code == Code::Access) operand(random_.pick({'i', 'I'}));
    const std::string_view signature =
        subject.code == Code::Access ? subject.signature : info(subject.op).signature;
    for (const char letter : signature.substr(0, signature.find(':')))
      operand(random_.one_in(8) ? '?' : letter);
  } else {
    for (int left = random_.pick({0, 1, 1, 2, 2, 3, 4, 5}); left > 0; --left) operand('?');
  }
  instruction(subject);
  if (subject.immediates.starts_with('b')) instruction(Code::End);
  if (random_.one_in(3)) instruction(any_encoding());

  if (has_type) {
    if (random_.one_in(2)) instruction(Code::Unreachable);
    instruction(Code::End);
  }
  instruction(Code::Unreachable);
  instruction(Code::End);
}

}  // namespace smelt::verdicts
