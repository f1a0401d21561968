#include "translator/emit/calls.h"

#include <fmt/format.h>

#include <algorithm>

namespace smelt::emit {
namespace {

using ir::kNone;
using ir::Op;

class CallWriter {
 public:
  CallWriter(Unit& unit, Values& values, const ir::Body& body, Index caller_type, Index position)
      : unit_(unit),
        module_(unit.module),
        values_(values),
        caller_type_(caller_type),
        body_(body),
        at_(position),
        inst_(body_[position]) {}

  void write() {
    switch (inst_.op) {
      case Op::Callee: values_.define(at_, "ref", checked_callee()); break;
      case Op::Throw: write_throw(); break;
      case Op::TailCall:
      case Op::TailCallIndirect: write_tail_call(); break;
      default: write_plain_call();
    }
  }

 private:
  [[nodiscard]] bool is_direct() const { return is_direct_call(inst_.op); }
  [[nodiscard]] bool through_constant_table() const {
    return !is_direct() && inst_.table != kNone && module_.tables[inst_.table].constant;
  }
  [[nodiscard]] Index type() const {
    return is_direct() ? module_.functions[inst_.function].type
                       : static_cast<Index>(inst_.signature);
  }

  void line(std::string_view text) { values_.statement(at_, text); }
  std::string operand(Index position) { return values_.take_bare(body_.arg(at_, position)); }
  std::string callee() { return operand(inst_.operand_count - 1U); }

  std::string checked_callee() {
    if (inst_.table == kNone) {
      return fmt::format("ref_callee({}, {}, SMELT_TRAP_NULL_FUNCTION)", operand(0),
                         unit_.signature(type()));
    }
    const ir::Table& table = module_.tables[inst_.table];
    const bool has_callbacks = inst_.table == module_.callback_table;
    if (!table.constant) {
      return fmt::format("{}{}, {}, {})",
                         has_callbacks ? "table_or_callback(&self->common, " : "table_callee(",
                         unit_.table(inst_.table), operand(0), unit_.signature(type()));
    }
    const std::string call =
        fmt::format("{0}, {0}_stored, {1}, {2}, {3}", unit_.slots(inst_.table),
                    unit_.constant_table(inst_.table), operand(0), unit_.type_number(type()));
    if (!has_callbacks) return "constant_callee(" + call + ")";
    return fmt::format("constant_or_callback({}, &{}, &self->callee)", call,
                       unit_.callback_slot(type()));
  }

  std::string arguments() {
    std::string text;
    for (Index k = 0; k < module_.types[type()].params.size(); ++k) {
      const bool may_be_inlined = is_direct() && !module_.functions[inst_.function].imported;
      text += ", " + (may_be_inlined ? values_.take_across_call(body_.arg(at_, k)) : operand(k));
    }
    return text;
  }

  std::string call() {
    if (is_direct()) {
      return fmt::format("{}({}{})", unit_.callable(inst_.function), unit_.context_arguments(),
                         arguments());
    }
    if (through_constant_table()) {
      return fmt::format("(({})SLOT({})->code)({}{})", unit_.internal_pointer(type()), callee(),
                         unit_.context_arguments(), arguments());
    }
    return fmt::format("{}({}{})", unit_.foreign_caller(type()), callee(), arguments());
  }

  void write_plain_call() {
    if (inst_.type == ir::Type::None) {
      line(call() + ";");
    } else {
      values_.define(at_, unit_.result_type(type()), call());
    }
    if (!is_direct() || inst_.closes_cycle != 0) line("SMELT_KEEP_FRAME();");
  }

  // ---- Tail calls ----

  void jump_if_possible(std::string_view condition, std::string_view target) {
    if (type() != caller_type_) return;
    line("#if SMELT_HAS_JUMPS");
    line(fmt::format("if ({}) SMELT_JUMP return {}({}{});", condition, target,
                     unit_.context_arguments(), arguments()));
    line("#endif");
  }

  void schedule(std::string_view entry, std::string_view context) {
    line(fmt::format("if (schedule_tail_call({}, {}, self->tail_values)) {{", entry, context));
    const std::vector<ir::ValueType>& params = module_.types[type()].params;
    for (Index k = 0; k < params.size(); ++k) {
      line(fmt::format("  self->tail_values[{}].{} = {};", k, value_member(params[k].type),
                       operand(k)));
    }
    line(fmt::format("  return{};", unit_.zero_results(caller_type_)));
    line("}");
  }

  void write_tail_call() {
    values_.flush();
    if (through_constant_table()) {
      const std::string slot = fmt::format("{}[SLOT({}) - {}]", unit_.tail_slots(inst_.table),
                                           callee(), unit_.slots(inst_.table));
      if (type() == caller_type_) {
        jump_if_possible(slot + ".body",
                         fmt::format("(({}){}.body)", unit_.internal_pointer(type()), slot));
      }
      schedule(slot + ".entry", "self");
    } else if (!is_direct() || module_.functions[inst_.function].imported) {
      const std::string func =
          fmt::format("FUNC({})", is_direct() ? unit_.func(inst_.function) : callee());
      schedule(func + "->tail_entry", func + "->context");
    } else if (unit_.plan.makes_tail_calls[inst_.function]) {
      if (module_.functions[inst_.function].large_frame == 0)
        jump_if_possible("true", unit_.body(inst_.function));
      schedule(unit_.tail_entry(inst_.function), "self");
    }
    const bool returns_value = !module_.types[caller_type_].results.empty();
    line(returns_value ? fmt::format("return {};", call()) : fmt::format("{}; return;", call()));
  }

  // ---- Exceptions ----

  void write_throw() {
    values_.flush();
    const std::vector<ir::ValueType>& payload = module_.types[module_.tags[inst_.tag].type].params;
    line("{");
    line(fmt::format("  SMELT_UNUSED smelt_value* payload = smelt_throw({}, {}, {});",
                     unit_.tag(inst_.tag), payload.size(),
                     std::ranges::count_if(payload, &ir::ValueType::is_exception)));
    for (Index k = 0; k < payload.size(); ++k) {
      line(fmt::format("  payload[{}].{} = {};", k, value_member(payload[k].type), operand(k)));
      if (payload[k].is_exception()) line(fmt::format("  smelt_throw_nested({});", operand(k)));
    }
    line("}");
  }

  Unit& unit_;
  const ir::Module& module_;
  Values& values_;
  Index caller_type_;
  const ir::Body& body_;
  Index at_;
  const ir::Inst& inst_;
};

}  // namespace

void write_call(Unit& unit, Values& values, const ir::Body& body, Index caller_type,
                Index position) {
  CallWriter(unit, values, body, caller_type, position).write();
}

}  // namespace smelt::emit
