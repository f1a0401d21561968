#include "translator/emit/function.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>

#include "translator/analysis/loop_forest.h"
#include "translator/emit/calls.h"
#include "translator/emit/objects.h"
#include "translator/emit/recurrences.h"
#include "translator/emit/values.h"
#include "translator/emit/whole.h"

namespace smelt::emit {
namespace {

using ir::Access;
using ir::Inst;
using ir::Op;
using ir::Type;
using ir::Value;

std::string integer(std::uint64_t bits, std::string_view suffix) {
  constexpr std::uint64_t kLargestDecimal = 0xffffff;
  return bits <= kLargestDecimal ? fmt::format("{}{}", bits, suffix)
                                 : fmt::format("{:#x}{}", bits, suffix);
}

template <typename Float, typename Bits>
std::string floating(Bits bits, std::string_view suffix) {
  const auto value = std::bit_cast<Float>(bits);
  if (!std::isfinite(value))
    return fmt::format("f{0}_reinterpret_i{0}({1:#x}u)", 8 * sizeof bits, bits);
  const std::string text = fmt::format("{:a}{}", static_cast<double>(value), suffix);
  return std::signbit(value) ? "(" + text + ")" : text;
}

std::string constant(const ir::Body& body, const Inst& inst) {
  switch (inst.type) {
    case Type::I32: return integer(inst.bits, "u");
    case Type::I64: return integer(inst.bits, "ull");
    case Type::F32: return floating<float>(static_cast<std::uint32_t>(inst.bits), "f");
    case Type::F64: return floating<double>(inst.bits, "");
    case Type::V128: {
      std::uint64_t halves[2] = {};
      for (int i = 0; i < 16; ++i)
        halves[i / 8] |= std::uint64_t{body.vectors[inst.vector][i]} << (i % 8 * 8);
      return fmt::format("((v128){{{:#x}u, {:#x}u}})", halves[0], halves[1]);
    }
    default: return "(ref)0";
  }
}

// The offset and the end of an access, as smelt_checked takes them.
std::string extent(const Inst& inst) {
  return fmt::format("{}u, {}u", inst.offset, inst.end_offset());
}

std::string type_in_memory(const Inst& access, Type type) {
  return access.size < size_of(type) ? fmt::format("u{}", 8 * access.size) : c_type(type);
}

// U32 for u32.
std::string short_access(std::string type) {
  type[0] = static_cast<char>(type[0] - 'a' + 'A');
  return type;
}

std::string base_of(Index memory) { return memory == 0 ? "mem" : fmt::format("mem{}", memory); }

std::string with_hint(ir::Hint hint, const std::string& condition) {
  constexpr const char* kMacros[] = {"", "SMELT_UNLIKELY", "SMELT_LIKELY"};
  if (hint == ir::Hint::None) return condition;
  if (hint >= ir::Hint::Measured)
    return fmt::format("SMELT_TAKEN({}, {})", condition, thousandths_of(hint));
  return fmt::format("{}({})", kMacros[static_cast<int>(hint)], condition);
}

class FunctionWriter {
 public:
  // `function` is null for a helper.
  FunctionWriter(Unit& unit, const ir::Body& body, const ir::Function* function, bool is_split)
      : unit_(unit),
        module_(unit.module),
        type_(function != nullptr ? function->type : ir::kNone),
        body_(body),
        out_(unit.plan.options.lines, function),
        loops_(body_),
        parts_(body_, loops_, is_split, module_.part_size),
        locals_(function != nullptr ? Locals(*function) : Locals()),
        values_(module_, body_, loops_, parts_, locals_, out_),
        whole_(find_whole_loads(module_, body_,
                                function != nullptr ? function->tier : ir::Tier::Optimized)),
        stays_scalar_(find_scalar_recurrences(body_, loops_)),
        targeted_(body_.label_count) {
    for (Index i = 0; i < body_.size(); ++i) {
      for (const Index label : body_.targets(i))
        targeted_[body_[i].op == Op::Br ? body_[i].destination() : label] = true;
    }
    if (unit_.plan.has_guarded_memory) unit_.require_header("<smelt/guard.h>");
  }

  std::string write_whole(const std::string& head, std::size_t parameter_count,
                          bool takes_words = false) {
    const std::string code = write_part(0, body_.size());
    return out_.enclose(fmt::format("\n{} {{\n{}{}{}{}}}\n", head, memory_locals(),
                                    variables(parameter_count, takes_words),
                                    values_.take_temporaries(), code));
  }

  std::string write_parts(Index function) {
    std::vector<std::string> texts;
    for (Index begin = 0, end = 0; begin < body_.size(); begin = end) {
      const Index part = parts_.part_of(begin);
      while (end < body_.size() && parts_.part_of(end) == part) ++end;
      const std::string code = write_part(begin, end);
      const std::uint32_t next = end < body_.size() ? Parts::entry_at_start(part + 1) : 0;
      texts.push_back(fmt::format("{}{}{}{}  return {:#x};\n", memory_locals(),
                                  values_.take_temporaries(), parts_.go_to_entry(part), code,
                                  next));
    }
    std::string members;
    for (Index v = 0; v < body_.variables.size(); ++v) {
      if (v < module_.types[type_].params.size() || used_variables_.contains(v))
        members += fmt::format("  {} {};\n", c_type(body_.variables[v]), locals_[v]);
    }
    return out_.enclose(
        Parts::definitions(unit_, function, members + values_.shared_temporaries(), texts));
  }

 private:
  std::string write_part(Index begin, Index end) {
    memories_.clear();
    for (Index i = begin; i < end; ++i) {
      if (has(body_[i].op, ir::kAccesses)) memories_.insert(body_[i].memory);
      if (body_[i].op == Op::Get || body_[i].op == Op::Set)
        used_variables_.insert(body_[i].variable);
    }
    for (Index i = begin; i < end; ++i) instruction(i);
    values_.statement(end - 1, "");
    return out_.take();
  }

  // ---- Locals ----

  [[nodiscard]] bool moves(Index memory) const {
    return !module_.memories[memory].guarded && !module_.memories[memory].shared;
  }

  [[nodiscard]] std::string memory_locals() const {
    std::string text;
    for (const Index memory : memories_) {
      if (memory == 0 && unit_.plan.passes_memory()) continue;
      text += fmt::format("  u8* {} = ({})->base;\n", base_of(memory), unit_.memory(memory));
      if (!moves(memory)) continue;
      text += fmt::format("  SMELT_UNUSED u64 {}_size = ({})->size;\n", base_of(memory),
                          unit_.memory(memory));
    }
    return text;
  }

  void reload_memories(Index position) {
    for (const Index memory : memories_) {
      if (!moves(memory)) continue;
      values_.statement(
          position, fmt::format("SMELT_RELOAD({}, {});", base_of(memory), unit_.memory(memory)));
    }
  }

  [[nodiscard]] std::string variables(std::size_t parameter_count, bool takes_words) const {
    std::string text;
    for (const Index index : used_variables_) {
      const Type type = body_.variables[index];
      if (index < parameter_count && takes_words) {
        text += fmt::format("  SMELT_UNUSED {} {} = {}w{};\n", c_type(type), locals_[index],
                            type == Type::I32 ? "(u32)(uintptr_t)" : "", index);
      }
      if (index < parameter_count) continue;
      text += fmt::format("  {} {} = {};\n", c_type(type), locals_[index],
                          size_of(type) > 8 ? "{0}" : "0");
    }
    return text;
  }

  // ---- Instructions ----

  void instruction(Index i) {
    const Inst& inst = body_[i];
    values_.go_to(i);
    // Its check of alignment is a trap of another kind, which must come after the operands' loads.
    if (has(inst.op, ir::kAtomic)) values_.flush();
    if (has(inst.op, ir::kCalls) || inst.op == Op::Callee || inst.op == Op::Throw) {
      write_call(unit_, values_, body_, type_, i);
    } else if (has(inst.op, ir::kControl) && inst.op != Op::Unreachable) {
      control(i);
    } else if (inst.op == Op::Const) {
      values_.define_constant(i, constant(body_, inst));
    } else if (inst.op == Op::Get) {
      values_.define_get(i, c_type(inst.type));
    } else if (inst.type != Type::None) {
      values_.define(i, c_type(inst.type), expression(i));
    } else if (!values_.was_merged(i)) {
      values_.statement(i, expression(i) + ";");
    }
    if (has(inst.op, ir::kGrows) && !has(inst.op, ir::kEnds)) reload_memories(i);
    if (stays_scalar_[i])
      values_.statement(i, "SMELT_SCALAR(" + values_.variable(inst.variable) + ");");
  }

  void control(Index i) {
    const Inst& inst = body_[i];
    switch (inst.op) {
      case Op::Label:
      case Op::Loop:
        values_.statement(i, "");
        if (inst.op == Op::Loop && is_kept_rolled(*loops_.around(i))) {
          rolled_loop_ = inst.label;
          values_.statement(i, "SMELT_ROLLED_LOOP {");
        } else if (targeted_[inst.label]) {
          out_.add_label(inst.label);
        }
        if (inst.op == Op::Loop) indent(loops_.depth(i));
        break;
      case Op::EndLoop:
        values_.statement(i, inst.label == rolled_loop_ ? "break;" : "");
        indent(loops_.depth(i) - 1);
        if (inst.label == rolled_loop_) values_.statement(i, "}");
        break;
      case Op::Br: values_.statement(i, jump(i, inst.destination())); break;
      case Op::BrIf:
        values_.statement(
            i, fmt::format("if ({}) {}", with_hint(inst.hint, bare(i, 0)), jump(i, inst.label)));
        break;
      case Op::BrTable: branch_table(i); break;
      case Op::Return: leave(i, results(i)); break;
      default: leave(i, unit_.zero_results(type_));
    }
  }

  void leave(Index i, const std::string& result) {
    if (!parts_.is_split()) return values_.statement(i, "return" + result + ";");
    if (!result.empty()) values_.statement(i, "f->result =" + result + ";");
    values_.statement(i, "return 0;");
  }

  // The producer has already unrolled what is worth it, and an innermost loop that may fault cannot
  // be vectorised. Telling the C compiler so takes a real C loop, and saves much of its time.
  [[nodiscard]] bool is_kept_rolled(const analysis::Loop& loop) const {
    const auto may_fault = [](const Inst& inst) {
      return has(inst.op, ir::kAccesses) && inst.access == Access::Checked;
    };
    return loop.innermost && targeted_[body_[loop.begin].label] &&
           parts_.part_of(loop.begin) == parts_.part_of(loop.end) &&
           std::any_of(body_.code.begin() + loop.begin, body_.code.begin() + loop.end, may_fault);
  }

  [[nodiscard]] std::string jump(Index from, Index label) const {
    if (parts_.part_of_label(label) != parts_.part_of(from))
      return fmt::format("return {:#x};", parts_.entry_at_label(label));
    return label == rolled_loop_ ? "continue;" : fmt::format("goto L{};", label);
  }

  void indent(Index loop_depth) {
    constexpr Index kDeepest = 4;
    out_.set_indent(2 + 2 * std::min(loop_depth, kDeepest));
  }

  void branch_table(Index i) {
    constexpr std::size_t kLongestSwitch = 1024;
    const std::span<const Index> labels = body_.targets(i);
    if (labels.size() > kLongestSwitch) {
      const std::set<Index> distinct(labels.begin(), labels.end());
      if (labels.size() > 2 * distinct.size()) return look_up_branch(i, distinct);
    }
    std::map<Index, std::string> cases;
    for (std::size_t k = 0; k + 1 < labels.size(); ++k) {
      const std::size_t first = k;
      while (k + 2 < labels.size() && labels[k + 1] == labels[first]) ++k;
      if (labels[first] == labels.back()) continue;
      cases[labels[first]] +=
          k == first ? fmt::format("case {}: ", k) : fmt::format("case {} ... {}: ", first, k);
    }
    std::string selector = operand(i, 0);
    if (body_[i].expected != 0)
      selector = fmt::format("SMELT_EXPECT({}, {})", selector, body_[i].expected - 1);
    values_.statement(i, fmt::format("switch ({}) {{", selector));
    for (const auto& [label, text] : cases)
      values_.statement(i, fmt::format("  {}{}", text, jump(i, label)));
    values_.statement(i, "  default: " + jump(i, labels.back()));
    values_.statement(i, "}");
  }

  // The C compiler takes long over a switch with very many cases, and no time over an array.
  void look_up_branch(Index i, const std::set<Index>& distinct) {
    const std::span<const Index> labels = body_.targets(i);
    const std::string selector = bare(i, 0);
    values_.statement(
        i, fmt::format("{{ static const u32 labels[] = {{{}}};", fmt::join(labels, ",")));
    values_.statement(
        i, fmt::format("switch (labels[smelt_at_most({}, {})]) {{", selector, labels.size() - 1));
    for (const Index label : distinct) {
      const std::string when = label == labels.back() ? "default" : fmt::format("case {}", label);
      values_.statement(i, fmt::format("  {}: {}", when, jump(i, label)));
    }
    values_.statement(i, "} }");
  }

  std::string results(Index i) {
    std::vector<std::string> texts;
    for (const Value value : body_.args(i)) texts.push_back(values_.take_across_call(value));
    if (texts.size() < 2) return texts.empty() ? "" : " " + texts[0];
    return fmt::format(" ({}){{{}}}", unit_.result_type(type_), fmt::join(texts, ", "));
  }

  // ---- Expressions ----

  std::string operand(Index i, Index position) { return values_.take(body_.arg(i, position)); }
  std::string bare(Index i, Index position) { return values_.take_bare(body_.arg(i, position)); }

  std::string expression(Index i) {
    const Inst& inst = body_[i];
    switch (inst.op) {
      case Op::Set: return values_.variable(inst.variable) + " = " + bare(i, 0);
      case Op::I32Eqz: return "(!" + values_.take_truth(body_.arg(i, 0)) + ")";
      case Op::I32Add:
      case Op::I64Add: return sum(i);
      case Op::GlobalGet: return unit_.global(inst.global);
      case Op::GlobalSet: return set_global(i);
      case Op::Load:
        return inst.size < size_of(inst.type) ? fmt::format("({}){}", c_type(inst.type), load(i))
                                              : load(i);
      case Op::Store: return store(i);
      case Op::MemoryBytes:
        return module_.memories[inst.memory].shared
                   ? fmt::format("smelt_memory_size({})", unit_.memory(inst.memory))
                   : fmt::format("({})->size", unit_.memory(inst.memory));
      case Op::DataRun:
        return fmt::format(
            "smelt_memory_load_run({0}, {1}, &{2}[{3}], &self->data_dropped[{3}], {4})",
            unit_.memory(module_.data[inst.segment].memory), unit_.data(), unit_.data_segments(),
            inst.segment, bare(i, 0));
      case Op::HasV256: unit_.require_header("<smelt/v256.h>"); return "SMELT_HAS_V256";
      case Op::RefFunc: return fmt::format("(ref){}", unit_.func(inst.function));
      case Op::RefTest: return test_expression(unit_, inst, bare(i, 0));
      case Op::Payload:
        return fmt::format("smelt_payload({})[{}].{}", bare(i, 0), inst.member,
                           value_member(inst.type));
      default: return from_table(i);
    }
  }

  // Producers subtract by adding a negative constant.
  std::string sum(Index i) {
    const bool is_narrow = body_[i].type == Type::I32;
    const std::uint64_t added = body_.number(body_.arg(i, 1)).value_or(0);
    const std::uint64_t negated = is_narrow ? -added & UINT32_MAX : -added;
    if (negated >= added) return from_table(i);
    return fmt::format("({} - {})", operand(i, 0), integer(negated, is_narrow ? "u" : "ull"));
  }

  std::string set_global(Index i) {
    const Inst& inst = body_[i];
    const ir::ValueType& declared = module_.globals[inst.global].type;
    const std::string target = unit_.global(inst.global);
    if (declared.is_exception())
      return fmt::format("smelt_exception_assign(&{}, {})", target, bare(i, 0));
    if (inst.access != Access::Pinned) return fmt::format("{} = {}", target, bare(i, 0));
    return fmt::format("PINNED({}) = {}", target, bare(i, 0));
  }

  // ---- Accesses ----

  [[nodiscard]] bool may_fault(const Inst& access) const {
    return access.access == Access::Checked && module_.memories[access.memory].guarded;
  }

  // Whether the C compiler may treat it as it likes.
  [[nodiscard]] bool is_plain(const Inst& access) const {
    return access.access == Access::Safe ||
           (access.access == Access::Checked && !unit_.plan.has_guarded_memory &&
            !module_.memories[access.memory].shared);
  }

  // With its offset.
  std::string address(Index i) {
    std::string text = operand(i, 0);
    if (body_[i].offset == 0) return text;
    return (text == "0u" ? "" : text + " + ") + integer(body_[i].offset, "");
  }

  std::string pointer(Index i) {
    const Inst& inst = body_[i];
    const std::string base = base_of(inst.memory);
    if (inst.access != Access::Checked || may_fault(inst)) return base + " + " + address(i);
    const std::string size = module_.memories[inst.memory].shared
                                 ? fmt::format("smelt_memory_size({})", unit_.memory(inst.memory))
                                 : base + "_size";
    return fmt::format("smelt_checked({}, {}, {}, {})", base, size, bare(i, 0), extent(inst));
  }

  std::string load(Index i) {
    const Inst& inst = body_[i];
    const std::string type = type_in_memory(inst, inst.type);
    if (!may_fault(inst) || whole_[i])
      return fmt::format("{}({}, {})", is_plain(inst) ? "SAFE" : "AT", type, pointer(i));
    if (inst.memory == 0) return fmt::format("{}({})", short_access(type), address(i));
    return fmt::format("LOAD({}, {})", type, pointer(i));
  }

  std::string store(Index i) {
    const Inst& inst = body_[i];
    const Type type = body_[body_.arg(i, 1)].type;
    const std::string target = pointer(i);
    const std::string value = inst.size == size_of(type)
                                  ? bare(i, 1)
                                  : fmt::format("(u{}){}", 8 * inst.size, operand(i, 1));
    const std::string_view how = may_fault(inst) ? "CHECKED" : is_plain(inst) ? "SAFE" : "PINNED";
    return fmt::format("STORE({}, {}, {}, {})", how, type_in_memory(inst, type), target, value);
  }

  // ---- Operations from the table ----

  std::string from_table(Index i) {
    const Inst& inst = body_[i];
    const ir::OpInfo& op = info(inst.op);
    if (op.involves(Type::V128)) {
      unit_.require_header(has(inst.op, ir::kSimde) ? "<smelt/simde.h>" : "<smelt/simd.h>");
    }
    std::string text;
    const bool is_paired = inst.type == Type::V256 && op.result() == Type::V128;
    if (op.c_form.empty() || is_paired) {
      text = std::string(op.text) + (is_paired ? "_x2" : "");
      std::ranges::replace(text, '.', '_');
      for (Index k = 0; k < inst.operand_count; ++k) text += (k == 0 ? "(" : ", ") + bare(i, k);
      return text + (inst.has_vector() ? ", " + placeholder(i, 'v') : "") + ")";
    }
    for (std::size_t k = 0; k < op.c_form.size(); ++k) {
      if (op.c_form[k] == '$') {
        text += placeholder(i, op.c_form[++k]);
      } else {
        text += op.c_form[k];
      }
    }
    return text;
  }

  // ops.def lists these.
  std::string placeholder(Index i, char letter) {
    const Inst& inst = body_[i];
    switch (letter) {
      case 'c': return bare(i, inst.operand_count - 1U);
      case 'n': return fmt::format("{} + {}", unit_.counters(), inst.counter);
      case 'w': return std::to_string(inst.last_way);
      case 'x': return std::to_string(inst.member);
      case 'i': return std::to_string(inst.segment);
      case 'l': return std::to_string(inst.lane);
      case 's': {
        const unsigned mask = 8 * size_of(inst.type) - 1;
        if (const auto count = body_.number(body_.arg(i, 1))) return std::to_string(*count & mask);
        return fmt::format("({} & {})", operand(i, 1), mask);
      }
      case 'm': return unit_.memory(inst.memory);
      case 'M': return unit_.memory(static_cast<Index>(inst.source));
      case 't': return unit_.table(inst.table);
      case 'T': return unit_.table(static_cast<Index>(inst.source));
      case 'g': return unit_.tag(inst.tag);
      case 'k': return name_of(inst.trap);
      case 'o': return unit_.object(inst.object);
      case 'y': return unit_.object_type(inst.object);
      case 'f': return unit_.field_member(inst.object, static_cast<Index>(inst.field));
      case 'E': return c_type(module_.field_of(inst));
      case 'N':
      case 'W':
        if (module_.field_of(inst).packed_size == 0) return "";
        return fmt::format("({})", letter == 'W' ? "u32" : c_type(module_.field_of(inst)));
      case 'r': return c_type(inst.type);
      case 'u': return fmt::format("u{}", 8 * inst.size);
      case 'v': return fmt::format("{}", fmt::join(body_.vectors[inst.vector], ", "));
      case 'a':
        return fmt::format("smelt_aligned({}, {}, {}, {})", unit_.memory(inst.memory), bare(i, 0),
                           extent(inst), inst.size);
      case 'd':
        return fmt::format("{0}, &{1}[{2}], self->data_dropped[{2}]", unit_.data(),
                           unit_.data_segments(), inst.segment);
      case 'e':
        return fmt::format("{}, {}, self->elements_dropped[{}]",
                           unit_.element_items(static_cast<Index>(inst.segment)),
                           module_.elements[inst.segment].items.size(), inst.segment);
      default: return operand(i, static_cast<Index>(letter - '0'));
    }
  }

  Unit& unit_;
  const ir::Module& module_;
  Index type_;
  const ir::Body& body_;
  Statements out_;
  analysis::LoopForest loops_;
  Parts parts_;
  Locals locals_;
  Values values_;
  std::vector<bool> whole_;
  std::vector<bool> stays_scalar_;
  std::vector<bool> targeted_;
  std::set<Index> memories_;  // that the current part accesses
  std::set<Index> used_variables_;
  Index rolled_loop_ = ir::kNone;
};

}  // namespace

std::string function_definition(Unit& unit, Index function) {
  const ir::Function& code = unit.module.functions[function];
  const bool is_split = code.is_giant && code.tier == ir::Tier::Optimized;
  FunctionWriter writer(unit, code.body, &code, is_split);
  unit.body(function);
  if (is_split) return writer.write_parts(function);
  return writer.write_whole(
      unit.body_head(function, Locals(code)), unit.module.types[code.type].params.size(),
      unit.plan.makes_tail_calls[function] && unit.plan.takes_words(code.type));
}

std::string helper_definition(Unit& unit, std::string_view name, const ir::Body& body) {
  ir::Signature signature;
  for (const Type type : body.variables) signature.params.push_back({type});
  const std::span<const Value> result = body.args(body.size() - 1);
  const std::string head = fmt::format("SMELT_SHARED {} {}({}{})",
                                       c_type(result.empty() ? Type::None : body[result[0]].type),
                                       name, unit.context_parameters(), parameter_list(signature));
  return FunctionWriter(unit, body, nullptr, false).write_whole(head, body.variables.size());
}

}  // namespace smelt::emit
