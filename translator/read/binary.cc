// Receives instructions from wabt's decoder, has wabt's validator check each, and lowers it.
//
// Streaming needs a fraction of the memory of wabt's own IR, but an instruction whose callback is
// not overridden here would pass unseen. So every opcode is marked as outstanding until it has been
// to the validator, and the next one fails if it is still so.
#include "translator/read/binary.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "translator/read/limits.h"
#include "translator/read/lower.h"
#include "translator/read/lower_memory.h"
#include "translator/read/section_reader.h"

namespace smelt::read {
namespace {

using ir::kNone;
using ir::Op;
using ir::Type;
using wabt::Address;
using wabt::Opcode;

Op op_of(Opcode opcode) {
  static const auto table = [] {
    std::vector<std::optional<Op>> ops;
    ops.reserve(Opcode::Invalid);
    for (std::uint32_t i = 0; i < Opcode::Invalid; ++i) {
      ops.push_back(ir::find_op(Opcode(static_cast<Opcode::Enum>(i)).GetName()));
    }
    return ops;
  }();
  const std::optional<Op> op = table.at(opcode);
  if (!op) throw std::logic_error(fmt::format("no operation for {}", opcode.GetName()));
  return *op;
}

ir::Vector bytes_of(v128 value) {
  ir::Vector bytes;
  for (int i = 0; i < 16; ++i) bytes[i] = value.u8(i);
  return bytes;
}

class CodeReader final : public SectionReader {
 public:
  explicit CodeReader(std::string_view bytes)
      : SectionReader(bytes),
        step_limit_(limits::kExpansionBase + limits::kExpansionPerByte * bytes.size()) {}

  // ---- Functions ----

  Result BeginFunctionBody(Index index, Offset size) override {
    current_function_ = index;
    limit(size, limits::kFunctionBytes, "bytes in a function");
    check(validator_.BeginFunctionBody(here(), index));
    body_start_ = state->offset;
    module_.functions.at(index).code_size = static_cast<std::uint32_t>(size);
    code_ = std::make_unique<Lowering>(module_, module_.signature_of(index));
    spend(code_->body().variables.size());
    return Result::Ok;
  }

  Result OnLocalDeclCount(Index) override {
    local_count_ = code_->body().variables.size();
    return Result::Ok;
  }

  // The limit waits until the decoder has seen all runs, which are malformed if they reach 2^32.
  Result EndLocalDecls() override {
    limit(local_count_, limits::kLocals, "locals");
    return Result::Ok;
  }

  Result OnLocalDecl(Index, Index count, wabt::Type type) override {
    local_count_ += count;
    if (local_count_ > limits::kLocals) return Result::Ok;
    std::vector<Type>& variables = code_->body().variables;
    spend(count);
    variables.insert(variables.end(), count, value_type(type).type);
    check(validator_.OnLocalDecl(here(), count, type));
    return Result::Ok;
  }

  Result EndFunctionBody(Index index) override {
    require_finished();
    ir::Body& body = module_.functions[index].body = std::move(code_->body());
    body.code.shrink_to_fit();
    body.operands.shrink_to_fit();
    spend(body.code.size() + body.operands.size());
    current_function_ = kNone;
    return Result::Ok;
  }

  Result OnOpcode(Opcode) override {
    if (outstanding_) throw std::logic_error("an instruction was not validated");
    outstanding_ = true;
    opcode_start_ = state->offset - 1;
    const ir::Body& body = code_->body();
    limit(steps_ + body.code.size() + body.operands.size(), step_limit_, kStepsName);
    return Result::Ok;
  }

  // ---- Structure ----

  Result OnBlockExpr(wabt::Type type) override {
    BlockType block = block_type(type);
    validated(validator_.OnBlock(here(), type));
    code_->begin_block(std::move(block));
    return Result::Ok;
  }

  Result OnLoopExpr(wabt::Type type) override {
    BlockType block = block_type(type);
    validated(validator_.OnLoop(here(), type));
    code_->begin_loop(std::move(block));
    return Result::Ok;
  }

  Result OnIfExpr(wabt::Type type) override {
    BlockType block = block_type(type);
    validated(validator_.OnIf(here(), type));
    code_->begin_if(std::move(block), hint());
    return Result::Ok;
  }

  Result OnElseExpr() override {
    validated(validator_.OnElse(here()));
    code_->begin_else();
    return Result::Ok;
  }

  Result OnEndExpr() override {
    if (code_->depth() > 1) {
      validated(validator_.OnEnd(here()));
    } else if (current_function_ != kNone) {
      validated(validator_.EndFunctionBody(here()));
    } else {
      validated(validator_.EndInitExpr());
    }
    code_->end();
    return Result::Ok;
  }

  // ---- Branches ----

  Result OnNopExpr() override {
    validated(validator_.OnNop(here()));
    return Result::Ok;
  }
  Result OnUnreachableExpr() override {
    return step(validator_.OnUnreachable(here()), [&] { code_->unreachable(); });
  }
  Result OnReturnExpr() override {
    return step(validator_.OnReturn(here()), [&] { code_->do_return(); });
  }
  Result OnBrExpr(Index depth) override {
    return step(validator_.OnBr(here(), var(depth)), [&] { code_->br(depth); });
  }
  Result OnBrIfExpr(Index depth) override {
    return step(validator_.OnBrIf(here(), var(depth)), [&] { code_->br_if(depth, hint()); });
  }
  Result OnBrOnNullExpr(Index depth) override {
    return step(refine([&] { return validator_.OnBrOnNull(here(), var(depth)); }),
                [&] { code_->br_on_null(depth); });
  }
  Result OnBrOnNonNullExpr(Index depth) override {
    const auto lower = [&] { code_->br_on_non_null(depth); };
    if (code_->top_type() != Type::Exn)
      return step(validator_.OnBrOnNonNull(here(), var(depth)), lower);
    // For the reason given at refine(), this is validated as a br_if and a drop.
    if (label_types(depth).empty())
      fail(ModuleError::Kind::Invalid, "type mismatch in br_on_non_null");
    check(validator_.OnConst(here(), wabt::Type::I32));
    check(validator_.OnBrIf(here(), var(depth)));
    return step(validator_.OnDrop(here()), lower);
  }

  Result OnBrTableExpr(Index count, Index* targets, Index default_target) override {
    std::vector<Index> depths(targets, targets + count);
    depths.push_back(default_target);
    check(validator_.BeginBrTable(here()));
    for (const Index depth : depths) check(validator_.OnBrTableTarget(here(), var(depth)));
    return step(validator_.EndBrTable(here()), [&] { code_->br_table(depths); });
  }

  // ---- Calls ----

  Result OnCallExpr(Index function) override {
    return step(validator_.OnCall(here(), var(function)), [&] { code_->call(function, false); });
  }
  Result OnReturnCallExpr(Index function) override {
    return step(validator_.OnReturnCall(here(), var(function)),
                [&] { code_->call(function, true); });
  }
  Result OnCallIndirectExpr(Index type, Index table) override {
    return step(validator_.OnCallIndirect(here(), var(type), var(table)),
                [&] { code_->call_indirect(canonical_type(type), table, false); });
  }
  Result OnReturnCallIndirectExpr(Index type, Index table) override {
    // wabt expects an i32 here even for a 64-bit table.
    if (table < module_.tables.size() && module_.tables[table].limits.is64) {
      check(validator_.OnConvert(here(), Opcode::I32WrapI64));
    }
    return step(validator_.OnReturnCallIndirect(here(), var(type), var(table)),
                [&] { code_->call_indirect(canonical_type(type), table, true); });
  }
  Result OnCallRefExpr(wabt::Type type) override {
    const Index canonical = canonical_type(type.GetReferenceIndex());
    return step(validator_.OnCallRef(here(), wabt::Var(type, here())),
                [&] { code_->call_indirect(canonical, kNone, false); });
  }
  Result OnReturnCallRefExpr(wabt::Type type) override {
    const Index canonical = canonical_type(type.GetReferenceIndex());
    return step(validator_.OnReturnCallRef(here(), wabt::Var(type, here())),
                [&] { code_->call_indirect(canonical, kNone, true); });
  }

  // ---- Exceptions ----

  Result OnTryTableExpr(wabt::Type type, const wabt::CatchClauseVector& catches) override {
    BlockType block = block_type(type);
    check(validator_.BeginTryTable(here(), type));
    std::vector<CatchClause> clauses;
    for (const wabt::CatchClause& clause : catches) clauses.push_back(checked_clause(clause));
    validated(validator_.EndTryTable(here(), type));
    code_->begin_try_table(std::move(block), std::move(clauses));
    return Result::Ok;
  }

  Result OnTryExpr(wabt::Type type) override {
    BlockType block = block_type(type);
    validated(validator_.OnTry(here(), type));
    code_->begin_legacy_try(std::move(block));
    return Result::Ok;
  }
  Result OnCatchExpr(Index tag) override {
    validated(validator_.OnCatch(here(), var(tag), false));
    code_->begin_legacy_catch(tag);
    return Result::Ok;
  }
  Result OnCatchAllExpr() override {
    validated(validator_.OnCatch(here(), wabt::Var(), true));
    code_->begin_legacy_catch(kNone);
    return Result::Ok;
  }
  Result OnDelegateExpr(Index depth) override {
    validated(validator_.OnDelegate(here(), var(depth)));
    code_->delegate(depth);
    return Result::Ok;
  }
  Result OnThrowExpr(Index tag) override {
    return step(validator_.OnThrow(here(), var(tag)), [&] { code_->do_throw(tag); });
  }
  Result OnThrowRefExpr() override {
    return step(validator_.OnThrowRef(here()), [&] { code_->throw_ref(); });
  }
  Result OnRethrowExpr(Index depth) override {
    return step(validator_.OnRethrow(here(), var(depth)), [&] { code_->rethrow(depth); });
  }

  // ---- Variables and constants ----

  Result OnDropExpr() override {
    return step(validator_.OnDrop(here()), [&] { code_->pop(); });
  }
  Result OnSelectExpr(Index count, wabt::Type* types) override {
    return step(validator_.OnSelect(here(), count, types), [&] {
      const ir::Value condition = code_->pop();
      const Type type = code_->body()[code_->top()].type;
      code_->push(condition);
      code_->apply({.op = Op::Select, .type = type}, 3);
    });
  }
  Result OnLocalGetExpr(Index local) override {
    return step(validator_.OnLocalGet(here(), var(local)),
                [&] { code_->push(code_->body().get(local)); });
  }
  Result OnLocalSetExpr(Index local) override {
    return step(validator_.OnLocalSet(here(), var(local)),
                [&] { code_->body().set(local, code_->pop()); });
  }
  Result OnLocalTeeExpr(Index local) override {
    return step(validator_.OnLocalTee(here(), var(local)),
                [&] { code_->body().set(local, code_->top()); });
  }
  Result OnGlobalGetExpr(Index global) override {
    return step(validator_.OnGlobalGet(here(), var(global)), [&] {
      const ir::ValueType& type = module_.globals[global].type;
      code_->apply({.op = Op::GlobalGet, .type = type.type, .index = global}, 0);
      if (type.is_exception() && current_function_ != kNone) code_->apply(Op::Hold);
    });
  }
  Result OnGlobalSetExpr(Index global) override {
    return step(validator_.OnGlobalSet(here(), var(global)), [&] {
      code_->apply({.op = Op::GlobalSet, .access = ir::Access::Safe, .index = global}, 1);
    });
  }

  Result OnI32ConstExpr(std::uint32_t bits) override { return number(wabt::Type::I32, bits); }
  Result OnI64ConstExpr(std::uint64_t bits) override { return number(wabt::Type::I64, bits); }
  Result OnF32ConstExpr(std::uint32_t bits) override { return number(wabt::Type::F32, bits); }
  Result OnF64ConstExpr(std::uint64_t bits) override { return number(wabt::Type::F64, bits); }
  Result OnV128ConstExpr(v128 bits) override {
    return step(validator_.OnConst(here(), wabt::Type::V128),
                [&] { code_->push(code_->body().v128(bytes_of(bits))); });
  }

  // ---- Numeric operations ----

  Result OnUnaryExpr(Opcode op) override {
    module_.uses_sign_extension |= op >= Opcode::I32Extend8S && op <= Opcode::I64Extend32S;
    return numeric(validator_.OnUnary(here(), op), op);
  }
  Result OnCompareExpr(Opcode op) override { return numeric(validator_.OnCompare(here(), op), op); }
  Result OnConvertExpr(Opcode op) override { return numeric(validator_.OnConvert(here(), op), op); }
  Result OnTernaryExpr(Opcode op) override { return numeric(validator_.OnTernary(here(), op), op); }

  Result OnBinaryExpr(Opcode op) override {
    const Result valid = validator_.OnBinary(here(), op);
    if (op != Opcode::I64MulWideS && op != Opcode::I64MulWideU) return numeric(valid, op);
    return step(valid, [&] { wide(op == Opcode::I64MulWideS ? Op::I128MulS : Op::I128MulU); });
  }

  Result OnQuaternaryExpr(Opcode op) override {
    return step(validator_.OnQuaternary(here(), op), [&] {
      code_->apply(Op::I128Make);
      const ir::Value right = code_->pop();
      code_->apply(Op::I128Make);
      code_->push(right);
      wide(op == Opcode::I64Add128 ? Op::I128Add : Op::I128Sub);
    });
  }

  Result OnSimdLaneOpExpr(Opcode op, std::uint64_t lane) override {
    return step(validator_.OnSimdLaneOp(here(), op, lane), [&] { code_->apply(op_of(op), lane); });
  }
  Result OnSimdShuffleOpExpr(Opcode op, v128 lanes) override {
    return step(validator_.OnSimdShuffleOp(here(), op, lanes), [&] {
      code_->body().vectors.push_back(bytes_of(lanes));
      code_->apply(Op::I8x16Shuffle, code_->body().vectors.size() - 1);
    });
  }

  // ---- Memories ----

#define SMELT_ACCESS(callback, check, lower)                                              \
  Result callback(Opcode op, Index memory, Address align_log2, Address offset) override { \
    return step(validator_.check(here(), op, var(memory), alignment(align_log2), offset), \
                [&] { lower(*code_, describe(op, memory, offset, 0)); });                 \
  }
  SMELT_ACCESS(OnLoadExpr, OnLoad, lower_load)
  SMELT_ACCESS(OnLoadSplatExpr, OnLoadSplat, lower_load)
  SMELT_ACCESS(OnLoadZeroExpr, OnLoadZero, lower_load)
  SMELT_ACCESS(OnStoreExpr, OnStore, lower_store)
  SMELT_ACCESS(OnAtomicLoadExpr, OnAtomicLoad, lower_atomic)
  SMELT_ACCESS(OnAtomicStoreExpr, OnAtomicStore, lower_atomic)
  SMELT_ACCESS(OnAtomicRmwExpr, OnAtomicRmw, lower_atomic)
  SMELT_ACCESS(OnAtomicRmwCmpxchgExpr, OnAtomicRmwCmpxchg, lower_atomic)
  SMELT_ACCESS(OnAtomicWaitExpr, OnAtomicWait, lower_atomic)
  SMELT_ACCESS(OnAtomicNotifyExpr, OnAtomicNotify, lower_atomic)
#undef SMELT_ACCESS

  Result OnSimdLoadLaneExpr(Opcode op, Index memory, Address align_log2, Address offset,
                            std::uint64_t lane) override {
    return step(
        validator_.OnSimdLoadLane(here(), op, var(memory), alignment(align_log2), offset, lane),
        [&] { lower_load(*code_, describe(op, memory, offset, lane)); });
  }
  Result OnSimdStoreLaneExpr(Opcode op, Index memory, Address align_log2, Address offset,
                             std::uint64_t lane) override {
    return step(
        validator_.OnSimdStoreLane(here(), op, var(memory), alignment(align_log2), offset, lane),
        [&] { lower_store(*code_, describe(op, memory, offset, lane)); });
  }
  Result OnAtomicFenceExpr(std::uint32_t order) override {
    return step(validator_.OnAtomicFence(here(), order), [&] { code_->apply(Op::AtomicFence); });
  }

  Result OnMemorySizeExpr(Index index) override {
    return step(validator_.OnMemorySize(here(), var(index)), [&] {
      const ir::Memory& memory = module_.memories[index];
      code_->apply({.op = Op::MemoryBytes, .type = Type::I64, .index = index}, 0);
      code_->push(code_->body().i64(memory.page_size_log2));
      code_->apply(Op::I64ShrU);
      if (!memory.limits.is64) code_->apply(Op::I32WrapI64);
    });
  }
  Result OnMemoryGrowExpr(Index memory) override {
    return step(validator_.OnMemoryGrow(here(), var(memory)), [&] {
      const Type type = module_.memories[memory].limits.address_type();
      code_->apply({.op = Op::MemoryGrow, .type = type, .index = memory}, 1);
    });
  }
  Result OnMemoryCopyExpr(Index to, Index from) override {
    return bulk(validator_.OnMemoryCopy(here(), var(to), var(from)), Op::MemoryCopy, to, from);
  }
  Result OnMemoryFillExpr(Index memory) override {
    return bulk(validator_.OnMemoryFill(here(), var(memory)), Op::MemoryFill, memory, 0);
  }
  Result OnMemoryInitExpr(Index segment, Index memory) override {
    return bulk(validator_.OnMemoryInit(here(), var(segment), var(memory)), Op::MemoryInit, memory,
                segment);
  }
  Result OnDataDropExpr(Index segment) override {
    return step(validator_.OnDataDrop(here(), var(segment)),
                [&] { code_->apply(Op::DataDrop, segment); });
  }

  // ---- Tables and references ----

  Result OnTableGetExpr(Index table) override {
    return step(validator_.OnTableGet(here(), var(table)), [&] {
      const ir::ValueType& element = module_.tables[table].element;
      code_->apply({.op = Op::TableGet, .type = element.type, .index = table}, 1);
      if (element.is_exception()) code_->apply(Op::Hold);
    });
  }
  Result OnTableSetExpr(Index table) override {
    return step(validator_.OnTableSet(here(), var(table)),
                [&] { code_->apply({.op = Op::TableSet, .index = table}, 2); });
  }
  Result OnTableSizeExpr(Index table) override {
    return step(validator_.OnTableSize(here(), var(table)),
                [&] { code_->apply(sized(Op::TableSize, table), 0); });
  }
  Result OnTableGrowExpr(Index table) override {
    return step(validator_.OnTableGrow(here(), var(table)),
                [&] { code_->apply(sized(Op::TableGrow, table), 2); });
  }
  Result OnTableFillExpr(Index table) override {
    return bulk(validator_.OnTableFill(here(), var(table)), Op::TableFill, table, 0);
  }
  Result OnTableCopyExpr(Index to, Index from) override {
    return bulk(validator_.OnTableCopy(here(), var(to), var(from)), Op::TableCopy, to, from);
  }
  Result OnTableInitExpr(Index segment, Index table) override {
    return bulk(validator_.OnTableInit(here(), var(segment), var(table)), Op::TableInit, table,
                segment);
  }
  Result OnElemDropExpr(Index segment) override {
    return step(validator_.OnElemDrop(here(), var(segment)),
                [&] { code_->apply(Op::ElemDrop, segment); });
  }
  Result OnRefFuncExpr(Index function) override {
    return step(validator_.OnRefFunc(here(), var(function)), [&] {
      code_->apply({.op = Op::RefFunc, .type = Type::Ref, .index = function}, 0);
    });
  }
  Result OnRefNullExpr(wabt::Type type) override {
    const Type lowered = value_type(type).type;
    return step(validator_.OnRefNull(here(), wabt::Var(type, here())),
                [&] { code_->push(code_->body().zero(lowered)); });
  }
  Result OnRefIsNullExpr() override {
    return step(validator_.OnRefIsNull(here()), [&] { code_->is_null(); });
  }
  Result OnRefAsNonNullExpr() override {
    return step(refine([&] { return validator_.OnRefAsNonNull(here()); }),
                [&] { code_->apply({.op = Op::RefAsNonNull, .type = code_->top_type()}, 1); });
  }

 private:
  static constexpr std::string_view kStepsName =
      "locals and values passed to blocks and calls, too many for a module of this size";

  void begin_constant(const ir::ValueType& type) override {
    code_ = std::make_unique<Lowering>(module_, ir::Signature{{}, {type}});
  }

  // Without control flow or variables, the lowered code is still in postfix order.
  ir::ConstExpr end_constant() override {
    require_finished();
    const ir::Body& body = code_->body();
    ir::ConstExpr expr;
    for (const ir::Inst& inst : body.code) {
      if (inst.op == Op::Return) break;
      ir::ConstStep& step = expr.emplace_back();
      step = {inst.op, inst.type, inst.op == Op::Const ? inst.imm : inst.index};
      if (inst.op == Op::Const && inst.type == Type::V128) step.vector = body.vectors[inst.imm];
    }
    return expr;
  }

  void require_finished() const {
    if (code_->depth() != 0) fail(ModuleError::Kind::Malformed, "`end` is missing");
  }

  void spend(std::uint64_t steps) { limit(steps_ += steps, step_limit_, kStepsName); }

  void validated(Result result) {
    check(result);
    outstanding_ = false;
  }

  template <typename Lower>
  Result step(Result valid, const Lower& lower) {
    validated(valid);
    if (code_->reachable()) lower();
    return Result::Ok;
  }

  Result numeric(Result valid, Opcode op) {
    return step(valid, [&] { code_->apply(op_of(op)); });
  }

  Result number(wabt::Type type, std::uint64_t bits) {
    return step(validator_.OnConst(here(), type),
                [&] { code_->push(code_->body().constant(value_type(type).type, bits)); });
  }

  Result bulk(Result valid, Op op, Index index, Index imm) {
    return step(valid, [&] { code_->apply({.op = op, .index = index, .imm = imm}, 3); });
  }

  // Validates an instruction that leaves its operand known not to be null. wabt has no such type
  // for exnref, and would take the result for a function; so it is shown a function and given the
  // exnref back.
  template <typename Validate>
  Result refine(const Validate& validate) {
    if (code_->top_type() != Type::Exn) return validate();
    check(validator_.OnDrop(here()));
    check(validator_.OnConst(here(), wabt::Type::FuncRef));
    check(validate());
    check(validator_.OnDrop(here()));
    return validator_.OnConst(here(), wabt::Type::ExnRef);
  }

  const wabt::TypeVector& label_types(Index depth) {
    wabt::SharedValidator::Label* label = nullptr;
    check(validator_.GetLabel(depth, &label));
    return label->br_types();
  }

  // wabt has the subtyping of a catch clause the wrong way round.
  CatchClause checked_clause(const wabt::CatchClause& clause) {
    using wabt::CatchKind;
    const bool has_tag = clause.kind == CatchKind::Catch || clause.kind == CatchKind::CatchRef;
    const bool wants_reference =
        clause.kind == CatchKind::CatchRef || clause.kind == CatchKind::CatchAllRef;
    if (has_tag && clause.tag >= module_.tags.size())
      fail(ModuleError::Kind::Invalid, "unknown tag");
    std::vector<ir::ValueType> given;
    if (has_tag) given = module_.types[module_.tags[clause.tag].type].params;
    if (wants_reference) given.push_back(value_type(wabt::Type::ExnRef));
    spend(given.size());
    const auto fits = [&](const ir::ValueType& type, wabt::Type wanted) {
      return type.is_subtype_of(value_type(wanted));
    };
    if (!std::ranges::equal(given, label_types(clause.depth), fits)) {
      fail(ModuleError::Kind::Invalid, "type mismatch between a catch clause and its label");
    }
    return {has_tag ? clause.tag : kNone, wants_reference, clause.depth};
  }

  void wide(Op op) {
    code_->apply(op);
    const ir::Value result = code_->top();
    code_->apply(Op::I128Low);
    code_->push(code_->body().op(Op::I128High, {result}));
  }

  [[nodiscard]] ir::Inst sized(Op op, Index table) const {
    return {.op = op, .type = module_.tables[table].limits.address_type(), .index = table};
  }

  [[nodiscard]] ir::Hint hint() const {
    return hint_at(current_function_, opcode_start_ - body_start_);
  }

  [[nodiscard]] Address alignment(Address log2) const {
    if (log2 >= 64) fail(ModuleError::Kind::Malformed, "malformed alignment");
    return Address{1} << log2;
  }

  [[nodiscard]] MemoryInstruction describe(Opcode op, Index memory, Address offset,
                                           std::uint64_t lane) const {
    const wabt::Type result = op.GetResultType();
    return {op.GetName(),
            result == wabt::Type::Void ? Type::None : value_type(result).type,
            static_cast<std::uint8_t>(op.GetMemorySize()),
            memory,
            offset,
            lane};
  }

  BlockType block_type(wabt::Type type) {
    limit(code_->depth(), limits::kNesting, "nested blocks");
    BlockType block;
    if (type.IsIndex()) {
      block = BlockType::of(module_.types[canonical_type(type.GetIndex())]);
    } else if (type != wabt::Type::Void) {
      block.results.push_back(value_type(type).type);
    }
    spend(block.params.size() + block.results.size());
    return block;
  }

  std::unique_ptr<Lowering> code_;
  bool outstanding_ = false;
  Offset body_start_ = 0;
  Offset opcode_start_ = 0;
  std::uint64_t local_count_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t step_limit_;
};

}  // namespace

ir::Module decode(std::string_view bytes) {
  CodeReader reader(bytes);
  wabt::ReadBinaryOptions options;
  options.features = supported_features();
  options.read_debug_names = true;
  options.fail_on_custom_section_error = false;
  if (wabt::Failed(wabt::ReadBinary(bytes.data(), bytes.size(), &reader, options))) {
    throw ModuleError(ModuleError::Kind::Malformed, "", "the module cannot be decoded");
  }
  return reader.take_module();
}

}  // namespace smelt::read
