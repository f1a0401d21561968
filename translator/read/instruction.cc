#include "translator/read/instruction.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/read/limits.h"

namespace smelt::read {

using ir::Code;

const Instruction& InstructionReader::next() {
  current_.offset = cursor_.offset();
  const std::uint8_t first = cursor_.byte("an instruction, or `end`");
  const bool is_prefix = first >= ir::kFirstPrefix && first <= ir::kLastPrefix;
  const std::uint32_t number = is_prefix ? cursor_.u32("an opcode") : first;
  current_.encoding = ir::find_encoding(is_prefix ? first : 0, number);
  if (current_.encoding == nullptr) {
    cursor_.malformed(current_.offset,
                      fmt::format("expected an instruction, not the opcode {:#04x}{}", first,
                                  is_prefix ? fmt::format(" {:#04x}", number) : ""));
  }
  for (const char letter : current_.encoding->immediates) read_immediate(letter);
  follow_nesting();
  return current_;
}

void InstructionReader::read_immediate(char letter) {
  Instruction& it = current_;
  switch (letter) {
    case 'x': it.x = cursor_.u32("an index"); break;
    case 'y': it.y = cursor_.u32("an index"); break;
    case 'i': it.bits = cursor_.integer(32, true, "an i32"); break;
    case 'I': it.bits = cursor_.integer(64, true, "an i64"); break;
    case 'f': it.bits = cursor_.little_endian(4, "an f32"); break;
    case 'F': it.bits = cursor_.little_endian(8, "an f64"); break;
    case 'v': std::ranges::copy(cursor_.bytes(16, "16 bytes"), it.vector.begin()); break;
    case 'b': read_block_type(); break;
    case 'C': read_clauses(); break;
    case 'm': read_access(); break;
    case 'l': it.lane = cursor_.byte("a lane"); break;
    case '0': cursor_.choice(0, "a zero byte"); break;
    case 'h':
    case 'r': it.types = {cursor_.heap_type(letter == 'h')}; break;
    case 'L':
      it.labels.resize(std::size_t{cursor_.count("labels")} + 1);
      for (ir::Index& label : it.labels) label = cursor_.u32("a label");
      break;
    case 'T':
      it.types.resize(cursor_.count("types"));
      for (ir::ValueType& type : it.types) type = cursor_.value_type();
      break;
    case 'c': {
      const unsigned nulls = cursor_.choice(3, "a cast's flags");
      it.x = cursor_.u32("a label");
      it.types = {cursor_.heap_type((nulls & 1) != 0), cursor_.heap_type((nulls & 2) != 0)};
      break;
    }
    case 'd':
      if (!may_name_data_) {
        cursor_.malformed(it.offset,
                          fmt::format("{} needs a data count section", it.encoding->text));
      }
      break;
  }
}

// As a signed number, the first byte of a value type is negative and an index is not.
void InstructionReader::read_block_type() {
  current_.block_type.reset();
  current_.types.clear();
  if (cursor_.accept(0x40)) return;
  if (cursor_.peek("a block type") >> 6 == 1) {
    current_.types.push_back(cursor_.value_type());
    return;
  }
  const std::uint64_t index = cursor_.integer(33, true, "a block type");
  if (index > UINT32_MAX) cursor_.malformed(current_.offset + 1, "expected a block type");
  current_.block_type = static_cast<ir::Index>(index);
}

void InstructionReader::read_clauses() {
  current_.clauses.assign(cursor_.count("catch clauses"), {});
  for (CatchClause& clause : current_.clauses) {
    const unsigned kind = cursor_.choice(3, "a catch clause");
    if (kind < 2) clause.tag = cursor_.u32("a tag");
    clause.wants_reference = kind % 2 == 1;
    clause.depth = cursor_.u32("a label");
  }
}

void InstructionReader::read_access() {
  constexpr std::uint32_t kNamesMemory = 64;
  const std::size_t start = cursor_.offset();
  const std::uint32_t flags = cursor_.u32("an alignment");
  if (flags >= 2 * kNamesMemory)
    cursor_.malformed(start, fmt::format("expected an alignment, not {}", flags));
  current_.alignment_log2 = flags % kNamesMemory;
  current_.x = flags >= kNamesMemory ? cursor_.u32("a memory") : 0;
  current_.bits = cursor_.integer(64, false, "an offset");
}

void InstructionReader::follow_nesting() {
  const Code code = current_.encoding->code;
  const Code inside = open_.back();
  const auto expect = [&](bool is_in_place) {
    if (is_in_place) return;
    cursor_.malformed(current_.offset,
                      fmt::format("expected `end`, not `{}`", current_.encoding->text));
  };
  switch (code) {
    case Code::Block:
    case Code::Loop:
    case Code::If:
    case Code::Try:
    case Code::TryTable:
      limit(open_.size(), limits::kNesting, "nested blocks", current_.offset);
      open_.push_back(code);
      break;
    case Code::Else:
    case Code::Catch:
    case Code::CatchAll:
      expect(code == Code::Else ? inside == Code::If
                                : inside == Code::Try || inside == Code::Catch);
      open_.back() = code;
      break;
    case Code::Delegate: expect(inside == Code::Try); [[fallthrough]];
    case Code::End: open_.pop_back(); break;
    default: break;
  }
}

}  // namespace smelt::read
