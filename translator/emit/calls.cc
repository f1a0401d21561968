#include "translator/emit/calls.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/emit/objects.h"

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

  // With GC, a reference to one of the module's own functions is called without leaving the module.
  std::string direct_callee() {
    std::string func = operand(0);
    if (inst_.table != kNone) {
      func =
          fmt::format("{}{}, {}, {})",
                      inst_.table == module_.callback_table ? "subtype_or_callback(&self->common, "
                                                            : "table_subtype(",
                      unit_.table(inst_.table), func, subtype_arguments(unit_, type()));
    }
    return fmt::format("direct_callee({}, {}, &{}, &self->foreign)", unit_.directs(), func,
                       unit_.foreign_direct(type()));
  }

  std::string checked_callee() {
    if (module_.uses_gc() && !through_constant_table()) return direct_callee();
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
    if (const Index subtypes = unit_.plan.subtype_count[type()]; subtypes != 0)
      return fmt::format("constant_subtype({}, {})", call, subtypes);
    if (!has_callbacks) return "constant_callee(" + call + ")";
    return fmt::format("constant_or_callback({}, &{}, &self->callee)", call,
                       unit_.callback_slot(type()));
  }

  std::vector<std::string> argument_values() {
    std::vector<std::string> values;
    for (Index k = 0; k < module_.types[type()].params.size(); ++k) {
      const bool may_be_inlined = is_direct() && !module_.functions[inst_.function].imported;
      values.push_back(may_be_inlined ? values_.take_across_call(body_.arg(at_, k)) : operand(k));
    }
    return values;
  }

  std::string arguments() {
    std::string text;
    for (const std::string& value : argument_values()) text += ", " + value;
    return text;
  }

  std::string call() {
    if (is_direct()) {
      return fmt::format("{}({}{})", unit_.callable(inst_.function), unit_.context_arguments(),
                         arguments());
    }
    if (unit_.plan.calls_slot(inst_)) {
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

  [[nodiscard]] bool can_jump() const { return unit_.plan.can_jump(caller_type_, type()); }

  void jump_if_possible(std::string_view condition, std::string_view target) {
    if (!can_jump()) return;
    line("#if SMELT_HAS_JUMPS");
    line(fmt::format("if ({}) SMELT_JUMP return {}({}{});", condition, target,
                     unit_.context_arguments(), unit_.jump_arguments(type(), argument_values())));
    line("#endif");
  }

  void jump_through(const std::string& tail_slot) {
    if (!can_jump()) return;
    jump_if_possible(tail_slot + ".body",
                     fmt::format("(({}){}.body)", unit_.jump_pointer(type()), tail_slot));
  }

  void schedule(std::string_view entry, std::string_view context) {
    schedule_if(fmt::format("schedule_tail_call({}, {}, self->tail_values)", entry, context));
  }

  void schedule_if(std::string_view is_scheduled) {
    line(fmt::format("if ({}) {{", is_scheduled));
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
      jump_through(slot);
      schedule(slot + ".entry", "self");
    } else if (!is_direct() && module_.uses_gc()) {
      jump_through(fmt::format("DIRECT({})->tail", callee()));
      schedule_if(
          fmt::format("schedule_direct({}, self, self->foreign, self->tail_values)", callee()));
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
    const auto may_be_object = [&](ir::ValueType type) {
      return type.type == ir::Type::Ref && module_.types.top_of(type) != ir::Heap::Func;
    };
    if (module_.uses_gc() && std::ranges::any_of(payload, may_be_object))
      line("  smelt_root_exception(&self->allocator);");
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
