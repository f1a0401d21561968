// Machine code is exact for the plainest of reasons: each instruction is carried out where it
// stands, and each access is one move of all its bytes.
//
// The sandbox rests on address() and on branch_table(). Each reads its 32-bit operand with a 32-bit
// move, so neither relies on the upper half of any place.
#include "translator/emit/x64/function.h"

#include <span>
#include <stdexcept>

#include "translator/emit/sites.h"
#include "translator/emit/x64/numbers.h"
#include "translator/emit/x64/steps.h"

namespace smelt::emit::x64 {
namespace {

using namespace ir;
using enum Reg;
using To = Reference::To;

constexpr std::array kArgumentRegisters = {Rdi, Rsi, Rdx, Rcx, R8, R9};
constexpr unsigned kVectorArguments = 8;
constexpr std::int32_t kPageBytes = 4096;

bool is_passed_as_vector(Type type) {
  return type == Type::F32 || type == Type::F64 || type == Type::V128;
}

// Says where each argument goes, in turn.
class Arguments {
 public:
  // The first argument in memory is at `base` + `offset`.
  Arguments(const Plan& plan, Reg base, std::int32_t offset)
      : integers_(plan.passes_memory() ? 2 : 1), base_(base), offset_(offset) {}

  Operand next(Type type) {
    if (is_passed_as_vector(type)) {
      if (vectors_ < kVectorArguments) return xmm(vectors_++);
    } else if (integers_ < kArgumentRegisters.size()) {
      return kArgumentRegisters[integers_++];
    }
    const std::int32_t size = type == Type::V128 ? 16 : 8;
    offset_ += offset_ % size + size;
    return {base_, offset_ - size};
  }

 private:
  unsigned integers_;
  unsigned vectors_ = 0;
  Reg base_;
  std::int32_t offset_;
};

std::vector<bool> find_calls(const Plan& plan, const Body& body) {
  std::vector<bool> calls(body.size());
  for (Index i = 0; i < body.size(); ++i)
    calls[i] = has(body[i].op, kCalls) || needs_step(plan, body[i]);
  return calls;
}

class Compiler {
 public:
  Compiler(const Plan& plan, const Layout& layout, Index function)
      : plan_(plan),
        module_(plan.module),
        layout_(layout),
        function_(function),
        body_(module_.functions[function].body),
        calls_(find_calls(plan, body_)),
        places_(assign_places(body_, calls_)),
        out_(body_.label_count),
        numbers_(body_, places_, out_),
        exit_(out_.new_label()) {}

  Code run() {
    open_frame();
    receive_parameters();
    const Function& own = module_.functions[function_];
    for (Index i = 0; i < body_.size(); ++i) {
      if (is_own(own, body_[i])) line_ = kFirstOffsetLine + body_[i].origin - own.code_start;
      if (is_site(body_[i])) code_.lines.push_back({out_.position(), line_});
      if (body_[i].has_effect() || places_.values[i].kind != Place::Kind::Nowhere) instruction(i);
    }
    for (const Exit& exit : traps_) raise(exit);
    close_frame();
    code_.bytes = out_.finish();
    return std::move(code_);
  }

 private:
  // ---- The frame ----

  // A large frame is touched page by page, so that it cannot step over the stack's guard.
  void open_frame() {
    out_.push(Rbp);
    out_.move(Rbp, Rsp);
    for (const Reg reg : places_.saved) out_.push(reg);
    code_.saved = places_.saved;
    code_.saved_at = out_.position();
    if (const std::int32_t pages = -places_.bottom / kPageBytes; pages > 0) {
      const Assembler::Label again = out_.new_label();
      out_.move(Rax, static_cast<std::uint64_t>(pages));
      out_.place(again);
      out_.alu(Alu::Sub, 8, Rsp, kPageBytes);
      out_.alu(Alu::Compare, 4, Operand(Rsp, 0), 0);
      out_.alu(Alu::Sub, 4, Rax, 1);
      out_.jump_if(Condition::NotEqual, again);
    }
    out_.op(kAddressOf, 8, Rsp, {Rbp, places_.bottom});
  }

  void close_frame() {
    out_.place(exit_);
    std::int32_t offset = 0;
    for (const Reg reg : places_.saved) out_.move(reg, Operand(Rbp, offset -= 8));
    out_.bytes(0xc3c9, 2);  // leave; ret
  }

  void receive_parameters() {
    constexpr Reg kZero = xmm(kVectorArguments);
    out_.move(kSelf, Rdi);
    out_.move(kMemoryBase, Rsi);
    out_.op(0x0f'57, 4, kZero, kZero);
    for (std::int32_t at = places_.variables_bottom; at < places_.variables_top; at += 16)
      out_.op(kStoreVector, 4, kZero, {Rbp, at});

    const std::size_t count = module_.signature_of(function_).params.size();
    Arguments arguments(plan_, Rbp, 16);
    for (Index v = 0; v < body_.variables.size(); ++v) {
      const Place& place = places_.variables[v];
      if (v < count) {
        receive(place, body_.variables[v], arguments.next(body_.variables[v]));
      } else if (place.kind == Place::Kind::Register) {
        out_.move(place.reg, std::uint64_t{0});
      }
    }
  }

  // From where the calling convention has it, or from memory.
  void receive(const Place& place, Type type, const Operand& from) {
    if (from.is_memory && type == Type::V128) {
      out_.op(kLoadVector, 4, xmm(kVectorArguments), from);
      numbers_.keep_vector(place, type, xmm(kVectorArguments));
    } else if (!from.is_memory && is_passed_as_vector(type)) {
      numbers_.keep_vector(place, type, from.base);
    } else {
      const Reg reg = place.kind == Place::Kind::Register ? place.reg : Rax;
      out_.op(kLoad, size_of(type), reg, from);
      numbers_.keep(place, reg);
    }
  }

  // The reverse. Memory gets `size` bytes, by way of `scratch`.
  void send(Value value, const Operand& to, unsigned size, Reg scratch) {
    const Type type = body_[value].type;
    const Place& place = places_.values[value];
    if (!to.is_memory) {
      is_passed_as_vector(type) ? numbers_.load_vector(to.base, value)
                                : numbers_.load(to.base, value);
    } else if (type == Type::V128) {
      numbers_.load_vector(xmm(kVectorArguments), value);
      out_.op(kStoreVector, 4, xmm(kVectorArguments), to);
    } else {
      const Reg reg = place.kind == Place::Kind::Register ? place.reg : scratch;
      numbers_.load(reg, value);
      out_.op(size == 1 ? kStore - 1 : kStore, size, reg, to);
    }
  }

  // ---- Instructions ----

  void instruction(Index i) {
    const Inst& inst = body_[i];
    const Place& place = places_.values[i];
    if (calls_[i]) return call(i);
    if (has(inst.op, kControl)) return control(i);
    switch (inst.op) {
      case Op::Const:
        if (place.is_stored()) numbers_.vector_constant(i);
        break;
      case Op::Get: numbers_.copy(place, places_.variables[inst.variable], inst.type); break;
      case Op::Set: numbers_.copy(places_.variables[inst.variable], body_.arg(i, 0)); break;
      case Op::Select: numbers_.select(i); break;
      case Op::GlobalGet: receive(place, inst.type, global(inst.global)); break;
      case Op::GlobalSet:
        send(body_.arg(i, 0), global(inst.global), numbers_.size(body_.arg(i, 0)), Rdx);
        break;
      case Op::Load: load(i); break;
      case Op::Store: send(body_.arg(i, 1), address(i), inst.size, Rdx); break;
      case Op::MemoryBytes:
        receive(place, Type::I64, field(inst.memory, Layout::kMemorySize));
        break;
      case Op::CheckStack: check_stack(0); break;
      case Op::CheckInterrupt:
        out_.alu(Alu::Compare, 1, Operand(kSelf, Layout::kInterrupted), 0);
        out_.jump_if(Condition::NotEqual, trap(Trap::Interrupted));
        break;
      case Op::Thrown:
        out_.alu(Alu::Compare, 8, thread(Layout::kException), 0);
        numbers_.conclude(i, Condition::NotEqual);
        break;
      case Op::Count: count(i); break;
      default: numbers_.compute(i);
    }
  }

  void control(Index i) {
    const Inst& inst = body_[i];
    switch (inst.op) {
      case Op::Label:
      case Op::Loop: out_.place(inst.label); break;
      case Op::EndLoop: break;
      case Op::Br: out_.jump(inst.destination()); break;
      case Op::BrIf: out_.jump_if(numbers_.test(body_.arg(i, 0)), inst.label); break;
      case Op::BrTable: branch_table(i); break;
      case Op::Unreachable: out_.jump(trap(Trap::Unreachable)); break;
      case Op::Return:
        for (const Value result : body_.args(i)) send(result, result_register(), 8, Rax);
        out_.jump(exit_);
        break;
      case Op::Unwind:
        out_.move(Rax, std::uint64_t{0});
        out_.jump(exit_);
        break;
      default: throw std::logic_error("machine code cannot make a tail call");
    }
  }

  // Both rax and xmm0 have this number.
  static Operand result_register() { return Rax; }

  // Leaves the lesser of the i32 and `last` in rax.
  void clamp(Value value, std::uint64_t last) {
    out_.op(kLoad, 4, Rax, numbers_.source(value, Rax));
    out_.move(Rcx, last);
    out_.alu(Alu::Compare, 4, Rax, Rcx);
    out_.move_if(Condition::Above, 4, Rax, Rcx);
  }

  void branch_table(Index i) {
    const std::span<const Index> labels = body_.targets(i);
    const Assembler::Label table = out_.new_label();
    clamp(body_.arg(i, 0), labels.size() - 1);
    out_.address_of(Rcx, table);
    out_.op(0x63, 8, Rax, {Rcx, Rax, 2, 0});  // movsxd
    out_.alu(Alu::Add, 8, Rax, Rcx);
    out_.op(0xff, 4, digit(4), Rax);  // jmp
    out_.place(table);
    const std::uint32_t start = out_.position();
    for (const Index label : labels) out_.distance(label, start);
  }

  void count(Index i) {
    clamp(body_.arg(i, 0), body_[i].last_way);
    out_.alu(Alu::Add, 4, Rax, static_cast<std::int32_t>(body_[i].counter));
    out_.op_relative(kAddressOf, Rcx);
    refer(To::Counters, 0);
    out_.alu(Alu::Add, 8, Operand(Rcx, Rax, 3, 0), 1);
  }

  // ---- The instance and the thread ----

  // These two may use rcx.
  Operand global(Index index) {
    const Operand slot = {kSelf, layout_.globals[index]};
    if (!is_behind_pointer(module_.globals[index])) return slot;
    out_.move(Rcx, slot);
    return {Rcx, 0};
  }

  Operand field(Index memory, std::int32_t offset) {
    if (!module_.memories[memory].imported) return {kSelf, layout_.memories[memory] + offset};
    out_.move(Rcx, Operand(kSelf, layout_.memories[memory]));
    return {Rcx, offset};
  }

  // For the very next instruction, whose prefix this writes.
  Operand thread(std::int32_t offset) {
    out_.op_relative(kLoad, Rcx);
    refer(To::Thread, 0);
    out_.bytes(0x64, 1);  // fs
    return {Rcx, offset};
  }

  // The bytes of a Load or Store, in terms of rax and rcx.
  Operand address(Index i) {
    const Inst& inst = body_[i];
    const Value given = body_.arg(i, 0);
    if (inst.access != Access::Checked) throw std::logic_error("machine code takes no proofs");
    out_.op(kLoad, numbers_.size(given), Rax, numbers_.source(given, Rax));
    std::int32_t offset = 0;
    if (!module_.memories[inst.memory].guarded) {
      out_.move(Rcx, inst.end_offset());
      out_.alu(Alu::Add, 8, Rax, Rcx);
      const Assembler::Label outside = trap(Trap::MemoryBounds, &inst);
      out_.jump_if(Condition::Below, outside);  // it carried
      out_.alu(Alu::Compare, 8, Rax, field(inst.memory, Layout::kMemorySize));
      out_.jump_if(Condition::Above, outside);
      offset = -inst.size;
    } else if (inst.offset > INT32_MAX) {
      out_.move(Rcx, inst.offset);
      out_.alu(Alu::Add, 8, Rax, Rcx);
    } else {
      offset = static_cast<std::int32_t>(inst.offset);
    }
    if (inst.memory == 0 && plan_.passes_memory()) return {kMemoryBase, Rax, 0, offset};
    out_.move(Rcx, field(inst.memory, Layout::kMemoryBase));
    return {Rcx, Rax, 0, offset};
  }

  void load(Index i) {
    const Inst& inst = body_[i];
    const Operand bytes = address(i);
    if (inst.type == Type::V128) return receive(places_.values[i], inst.type, bytes);
    const Opcode opcode = inst.size == 1 ? 0x0f'b6 : inst.size == 2 ? 0x0f'b7 : kLoad;
    out_.op(opcode, inst.size == 8 ? 8 : 4, numbers_.target(i), bytes);
    numbers_.keep(i, numbers_.target(i));
  }

  // ---- Traps and calls ----

  // A way out for one site's trap. For an access, rax holds its end.
  struct Exit {
    Assembler::Label label;
    Trap status;
    std::uint32_t line;
    const Inst* access;
  };

  Assembler::Label trap(Trap status, const Inst* access = nullptr) {
    return traps_.emplace_back(out_.new_label(), status, line_, access).label;
  }

  void raise(const Exit& exit) {
    out_.place(exit.label);
    code_.lines.push_back({out_.position(), exit.line});
    if (exit.access == nullptr) {
      out_.move(Rdi, static_cast<std::uint64_t>(exit.status));
      return call_symbol(To::Trap, 0);
    }
    out_.op(kAddressOf, 8, Rdi, {Rax, -exit.access->size});
    out_.move(Rsi, field(exit.access->memory, Layout::kMemorySize));
    call_symbol(To::AccessTrap, 0);
  }

  void check_stack(std::uint64_t bytes) {
    out_.move(Rax, Rsp);
    out_.alu(Alu::Sub, 8, Rax, thread(Layout::kStackLimit));
    out_.jump_if(Condition::Below, trap(Trap::StackExhausted));
    if (bytes == 0) return;
    out_.move(Rcx, bytes);
    out_.alu(Alu::Compare, 8, Rax, Rcx);
    out_.jump_if(Condition::Below, trap(Trap::StackExhausted));
  }

  void refer(To to, Index index) { code_.references.push_back({out_.position() - 4, to, index}); }

  void call_symbol(To to, Index index) {
    out_.bytes(0xe8, 5);
    refer(to, index);
  }

  void call(Index i) {
    const Inst& inst = body_[i];
    const bool is_step = needs_step(plan_, inst);
    const bool is_direct = !is_step && inst.op == Op::Call;
    const bool is_indirect = !is_step && !is_direct;
    if (is_direct && module_.functions[inst.function].large_frame != 0)
      check_stack(module_.functions[inst.function].large_frame);

    const std::span<const Value> operands = body_.args(i);
    Arguments arguments(plan_, Rsp, 0);
    for (const Value operand : operands.first(operands.size() - (is_indirect ? 1 : 0)))
      send(operand, arguments.next(body_[operand].type), 8, Rax);
    if (is_indirect) numbers_.load(Rax, operands.back());
    if (plan_.passes_memory()) out_.move(Rsi, kMemoryBase);
    out_.move(Rdi, kSelf);
    if (is_indirect) {
      out_.op(0xff, 4, digit(2), {Rax, Layout::kSlotCode});  // call
    } else {
      call_symbol(is_step ? To::Step : To::Function, is_step ? i : inst.function);
    }
    if (places_.values[i].is_stored()) receive(places_.values[i], inst.type, result_register());
  }

  const Plan& plan_;
  const Module& module_;
  const Layout& layout_;
  Index function_;
  const Body& body_;
  std::vector<bool> calls_;
  Places places_;
  Assembler out_;
  Numbers numbers_;
  Assembler::Label exit_;
  std::vector<Exit> traps_;
  std::uint32_t line_ = 0;
  Code code_;
};

}  // namespace

Code compile(const Plan& plan, const Layout& layout, Index function) {
  return Compiler(plan, layout, function).run();
}

}  // namespace smelt::emit::x64
