#include "translator/analysis/verify.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "translator/analysis/flow.h"
#include "translator/analysis/marks.h"

namespace smelt::analysis {
namespace {

using namespace ir;

class Verifier {
 public:
  Verifier(const Module& module, Index function)
      : module_(module),
        function_(function),
        body_(module.functions[function].body),
        flow_(body_) {}

  void run() {
    // The initialiser stands for no code of the module, though some may be inlined into it.
    const bool has_origins =
        function_ != module_.initializer &&
        std::ranges::any_of(body_.code, [](const Inst& inst) { return inst.origin != 0; });
    bool ended = false;
    for (at_ = 0; at_ < body_.size(); ++at_) {
      check_flow();
      check_types();
      require(!has_origins || body_[at_].origin != 0, "an instruction has lost its origin");
      if (body_[at_].op != Op::EndLoop) ended = has(body_[at_].op, kEnds);
    }
    require(ended, "control runs off the end");
    at_ = find_unproved_mark(module_, function_, flow_);
    require(at_ == kNone, "an access is marked as in bounds, but its reason does not hold");
  }

 private:
  void require(bool condition, const char* problem) const {
    if (condition) return;
    throw std::logic_error(fmt::format("bad IR at %{} in f{}: {}", at_, function_, problem));
  }

  void check_flow() const {
    const Index block = flow_.block_of(at_);
    require(block == 0 || flow_.blocks()[block].dominator != kNone, "unreachable code");
    for (const Value operand : body_.args(at_)) {
      require(operand < at_ && flow_.available(operand, at_), "an operand is not available");
    }
    for (const Index label : body_.targets(at_)) {
      const Index target = flow_.position_of(label);
      require(target != kNone, "a branch to nowhere");
      require((body_[target].op == Op::Loop) == (target < at_), "a branch in the wrong direction");
      const Loop* loop = flow_.loops().around(target);
      require(loop == nullptr || loop->contains(at_), "a branch into a loop");
    }
  }

  [[nodiscard]] Type operand(std::size_t position) const {
    require(position < body_[at_].operand_count, "an operand is missing");
    return body_[body_.arg(at_, static_cast<Index>(position))].type;
  }

  void check_operands(const std::vector<ValueType>& types, std::size_t extra = 0) const {
    require(body_[at_].operand_count == types.size() + extra, "wrong number of operands");
    for (std::size_t i = 0; i < types.size(); ++i) {
      require(operand(i) == types[i].type, "an operand has the wrong type");
    }
  }

  void check_call(const Signature& signature, bool indirect) const {
    const Inst& inst = body_[at_];
    check_operands(signature.params, indirect ? 1 : 0);
    if (!has(inst.op, kEnds)) require(inst.type == signature.result_type(), "wrong result type");
    if (!indirect) return;
    const Inst& callee = body_[body_.args(at_).back()];
    require(
        callee.op == Op::Callee && callee.signature == inst.signature && callee.table == inst.table,
        "an indirect call without its check");
    // The check of a callback leaves its pointer in the instance.
    for (Index i = body_.args(at_).back() + 1; i < at_; ++i)
      require(!has(body_[i].op, kCalls) && body_[i].op != Op::Callee,
              "a call after another's check");
  }

  void check_access() const {
    const Inst& inst = body_[at_];
    const Memory& memory = module_.memories.at(inst.memory);
    // Guard pages cover a 32-bit address plus a 32-bit offset, and no more.
    if (inst.access == Access::Checked) {
      require(operand(0) == memory.limits.address_type(), "an address has the wrong type");
      require(memory.limits.is64 || inst.offset <= UINT32_MAX, "an offset is too large");
    } else {
      require(operand(0) == Type::I32 || operand(0) == Type::I64, "an address has the wrong type");
    }
    require(inst.size <= size_of(inst.op == Op::Load ? inst.type : operand(1)), "too wide");
  }

  void check_object() const {
    const Inst& inst = body_[at_];
    const ValueType object = {Type::Ref};
    const ValueType number = {Type::I32};
    const ValueType stored = {module_.field_of(inst).stored_type()};
    const bool is_struct = inst.op == Op::StructGet || inst.op == Op::StructSet;
    require(is_struct == (module_.types[inst.object].form == Heap::Struct), "wrong kind of object");
    switch (inst.op) {
      case Op::StructGet: check_operands({object}); break;
      case Op::StructSet: check_operands({object, stored}); break;
      case Op::ArrayNew: check_operands({stored, number}); break;
      case Op::ArrayGet: check_operands({object, number}); break;
      case Op::ArraySet: check_operands({object, number, stored}); break;
      default: check_operands({object, number, stored, number});
    }
    if (has(inst.op, kReads)) require(inst.type == stored.type, "wrong type");
  }

  void check_types() const {
    const Inst& inst = body_[at_];
    if (const OpInfo& op = info(inst.op); op.is_typed()) {
      const bool is_paired = inst.type == Type::V256 && op.result() == Type::V128;
      const auto meant = [&](Type type) {
        return is_paired && type == Type::V128 ? Type::V256 : type;
      };
      require(inst.operand_count == op.arity() && inst.type == meant(op.result()),
              "wrong signature");
      for (std::size_t i = 0; i < inst.operand_count; ++i) {
        require(operand(i) == meant(op.operand(i)), "an operand has the wrong type");
      }
      return;
    }
    switch (inst.op) {
      case Op::Get: require(inst.type == body_.variables.at(inst.variable), "wrong type"); break;
      case Op::Set: require(operand(0) == body_.variables.at(inst.variable), "wrong type"); break;
      case Op::GlobalSet: check_operands({module_.globals.at(inst.global).type}); break;
      case Op::Select:
        require(operand(0) == inst.type && operand(1) == inst.type && operand(2) == Type::I32,
                "an operand has the wrong type");
        break;
      case Op::Return: check_operands(module_.signature_of(function_).results); break;
      case Op::Throw: check_operands(module_.types[module_.tags.at(inst.tag).type].params); break;
      case Op::Call:
      case Op::TailCall: check_call(module_.signature_of(inst.function), false); break;
      case Op::CallIndirect:
      case Op::TailCallIndirect: check_call(module_.types.at(inst.signature), true); break;
      case Op::Load:
      case Op::Store: check_access(); break;
      case Op::StructGet:
      case Op::StructSet:
      case Op::ArrayNew:
      case Op::ArrayGet:
      case Op::ArraySet:
      case Op::ArrayFill: check_object(); break;
      default: break;
    }
  }

  const Module& module_;
  Index function_;
  const Body& body_;
  Flow flow_;
  Index at_ = 0;
};

}  // namespace

void verify(const Module& module, Index function) { Verifier(module, function).run(); }

}  // namespace smelt::analysis
