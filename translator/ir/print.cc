#include "translator/ir/print.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace smelt::ir {
namespace {

constexpr const char* kAccessNames[] = {"checked", "covered", "safe", "pinned"};
constexpr const char* kHintNames[] = {"", " unlikely", " likely"};
constexpr const char* kKindNames[] = {"func", "table", "memory", "global", "tag"};

// The fields of an instruction other than its operands.
std::string immediates(const Body& body, const Inst& inst) {
  switch (inst.op) {
    case Op::Label:
    case Op::Loop:
    case Op::EndLoop: return fmt::format(" L{}", inst.index);
    case Op::Br:
      return fmt::format(" L{}{}", inst.index,
                         inst.imm == 0 ? "" : fmt::format(" to L{}", inst.imm - 1));
    case Op::BrIf: return fmt::format(" L{}{}", inst.index, kHintNames[inst.imm]);
    case Op::BrTable: return fmt::format(" L{}", fmt::join(body.branch_tables[inst.imm], " L"));
    case Op::Get:
    case Op::Set: return fmt::format(" v{}", inst.index);
    case Op::Call:
    case Op::TailCall:
    case Op::RefFunc: return fmt::format(" f{}", inst.index);
    case Op::GlobalGet:
    case Op::GlobalSet: return fmt::format(" g{}", inst.index);
    case Op::Load:
    case Op::Store:
      return fmt::format("{} {} m{}+{}", inst.size * 8, kAccessNames[static_cast<int>(inst.access)],
                         inst.index, inst.imm);
    case Op::Const:
      if (inst.type != Type::V128) return fmt::format(" {}", inst.imm);
      [[fallthrough]];
    case Op::I8x16Shuffle: return fmt::format(" {}", fmt::join(body.vectors[inst.imm], " "));
    default: break;
  }
  std::string text;
  if (inst.size != 0) text += fmt::format(" size={}", inst.size);
  if (inst.index != 0 && inst.index != kNone) text += fmt::format(" index={}", inst.index);
  if (inst.imm != 0) text += fmt::format(" imm={}", inst.imm);
  return text;
}

}  // namespace

std::string print(const Body& body) {
  constexpr std::size_t kDeepestIndent = 16;
  std::string text;
  std::size_t depth = 1;
  for (Index i = 0; i < body.size(); ++i) {
    const Inst& inst = body[i];
    if (inst.op == Op::EndLoop) --depth;
    text.append(2 * std::min(depth, kDeepestIndent), ' ');
    if (inst.op == Op::Loop) ++depth;
    if (inst.type != Type::None) text += fmt::format("%{}:{} = ", i, to_text(inst.type));
    text += info(inst.op).text;
    text += immediates(body, inst);
    for (const Value operand : body.args(i)) text += fmt::format(" %{}", operand);
    text += '\n';
  }
  return text;
}

std::string print(const Module& module) {
  std::string text;
  for (const Import& import : module.imports) {
    text += fmt::format("import {} {} as {} {}: {}\n", quote(import.module), quote(import.name),
                        kKindNames[static_cast<int>(import.kind)], import.index,
                        describe(module, import.kind, import.index));
  }
  for (const Export& item : module.exports) {
    text += fmt::format("export {} {} as {}: {}\n", kKindNames[static_cast<int>(item.kind)],
                        item.index, quote(item.name), describe(module, item.kind, item.index));
  }
  for (Index i = 0; i < module.functions.size(); ++i) {
    const Function& function = module.functions[i];
    if (function.imported || !function.live) continue;
    text += fmt::format("\nf{} {} {}\n", i, quote(function.name),
                        module.types.text(module.signature_of(i)));
    text += print(function.body);
  }
  return text;
}

std::string quote(std::string_view bytes) {
  // `?` could form a trigraph and `*` could end a comment.
  constexpr std::string_view kSpecial = "\"\\?*";
  std::string text = "\"";
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char c = bytes[i];
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte <= '~' && kSpecial.find(c) == std::string_view::npos) {
      text += c;
    } else {
      const bool digit_follows = i + 1 < bytes.size() && bytes[i + 1] >= '0' && bytes[i + 1] <= '7';
      text += '\\';
      for (const int shift : {6, 3, 0}) {
        if (shift != 0 && byte >> shift == 0 && !digit_follows) continue;
        text += static_cast<char>('0' + (byte >> shift & 7));
      }
    }
  }
  return text + '"';
}

}  // namespace smelt::ir
