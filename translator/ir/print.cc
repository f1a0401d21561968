#include "translator/ir/print.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

namespace smelt::ir {
namespace {

constexpr const char* kAccessNames[] = {"checked", "covered", "safe", "pinned"};
constexpr const char* kReasonNames[] = {"minimum", "earlier", "tested", "loop guard"};
constexpr const char* kHintNames[] = {"", " unlikely", " likely"};
constexpr const char* kKindNames[] = {"func", "table", "memory", "global", "tag"};

// How a field that is just a number is written. `is_wide` says which of Inst's two it is.
struct NumberField {
  std::string_view name;
  std::string_view prefix;
  bool is_wide;
};

constexpr NumberField kFields[] = {
    {"label", " L", false},         {"variable", " v", false},     {"function", " f", false},
    {"global", " g", false},        {"memory", " m", false},       {"table", " t", false},
    {"tag", " tag=", false},        {"member", " member=", false}, {"bits", " ", true},
    {"offset", "+", true},          {"lane", " lane=", true},      {"signature", " type=", true},
    {"segment", " segment=", true}, {"source", " source=", true},  {"counter", " c", false},
    {"last_way", " last=", true},   {"object", " type=", false},   {"field", " field=", true},
};

std::string field_text(const Body& body, const Inst& inst, std::string_view name) {
  if (inst.has_vector()) return fmt::format(" {}", fmt::join(body.vectors[inst.vector], " "));
  if (name == "branch_table")
    return fmt::format(" L{}", fmt::join(body.branch_tables[inst.branch_table], " L"));
  if (name == "shortcut")
    return inst.shortcut == 0 ? "" : fmt::format(" to L{}", inst.shortcut - 1);
  if (name == "expected")
    return inst.expected == 0 ? "" : fmt::format(" expects {}", inst.expected - 1);
  if (name == "hint" && inst.hint >= Hint::Measured)
    return fmt::format(" taken={}/1000", thousandths_of(inst.hint));
  if (name == "hint") return kHintNames[static_cast<int>(inst.hint)];
  if (name == "trap") return fmt::format(" {}", name_of(inst.trap));
  if (name == "cast") {
    return fmt::format("{} {}", inst.cast.null_passes ? " null" : "",
                       inst.cast.heap == Heap::Defined ? fmt::format("type={}", inst.object)
                                                       : std::string(name_of(inst.cast.heap)));
  }
  if (name == "is_bounded") return inst.is_bounded != 0 ? " bounded" : "";
  if (name == "closes_cycle") return inst.closes_cycle != 0 ? " recursive" : "";
  if (name == "table" && inst.table == kNone) return "";
  const auto* field = std::ranges::find(kFields, name, &NumberField::name);
  if (field == std::end(kFields)) throw std::logic_error("ops.def names an unknown field");
  return fmt::format("{}{}", field->prefix, field->is_wide ? inst.imm : inst.index);
}

// The operation, and the fields that ops.def lists for it.
std::string operation_text(const Body& body, const Inst& inst) {
  std::string text(info(inst.op).text);
  if (inst.size != 0) text += std::to_string(8 * inst.size);
  if (has(inst.op, kAccesses)) text.append(" ").append(kAccessNames[static_cast<int>(inst.access)]);
  if (inst.op == Op::GlobalSet && inst.access == Access::Pinned) text += " pinned";
  if (has(inst.op, kNamesLane)) text += field_text(body, inst, "lane");
  for (std::string_view rest = info(inst.op).fields; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(' '));
    text += field_text(body, inst, name);
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
  }
  return text;
}

std::string comment(const Inst& inst, PrintOptions options) {
  std::string text;
  if (options.origins && inst.origin != 0) text += fmt::format(" @{:#x}", Index{inst.origin});
  if (options.reasons && has(inst.op, kAccesses) && inst.access != Access::Checked)
    text.append(" ").append(kReasonNames[static_cast<int>(inst.reason)]);
  return text.empty() ? text : "  ;" + text;
}

}  // namespace

std::string print(const Body& body, PrintOptions options) {
  constexpr std::size_t kDeepestIndent = 16;
  std::string text;
  std::size_t depth = 1;
  for (Index i = 0; i < body.size(); ++i) {
    const Inst& inst = body[i];
    if (inst.op == Op::EndLoop) --depth;
    text.append(2 * std::min(depth, kDeepestIndent), ' ');
    if (inst.op == Op::Loop) ++depth;
    if (inst.type != Type::None) text += fmt::format("%{}:{} = ", i, to_text(inst.type));
    text += operation_text(body, inst);
    for (const Value operand : body.args(i)) text += fmt::format(" %{}", operand);
    text += comment(inst, options) + '\n';
  }
  return text;
}

std::string print(const Module& module, PrintOptions options) {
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
    text += print(function.body, options);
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
