#include "translator/read/text_losses.h"

#include <fmt/format.h>
#include <wabt/expr-visitor.h>
#include <wabt/literal.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "translator/error.h"
#include "translator/read/text_places.h"

namespace smelt::read {
namespace {

using Kind = ModuleError::Kind;
using wabt::Token;
using wabt::TokenType;

[[noreturn]] void refuse(Kind kind, const wabt::Location& location, const std::string& cause) {
  throw ModuleError(kind, place_of(location), cause);
}

std::uint64_t number_in(std::string_view text) {
  std::uint64_t number = 0;
  return wabt::Succeeded(wabt::ParseUint64(text, &number)) ? number : UINT64_MAX;
}

// A block whose type is not a function's would be written as one without a type.
class BlockTypes : public wabt::ExprVisitor::DelegateNop {
 public:
  explicit BlockTypes(const wabt::Module& module) : module_(module) {}

  wabt::Result BeginBlockExpr(wabt::BlockExpr* expr) override { return check(expr->block); }
  wabt::Result BeginLoopExpr(wabt::LoopExpr* expr) override { return check(expr->block); }
  wabt::Result BeginIfExpr(wabt::IfExpr* expr) override { return check(expr->true_); }
  wabt::Result BeginTryExpr(wabt::TryExpr* expr) override { return check(expr->block); }
  wabt::Result BeginTryTableExpr(wabt::TryTableExpr* expr) override { return check(expr->block); }

 private:
  [[nodiscard]] wabt::Result check(const wabt::Block& block) const {
    const wabt::Var& type = block.decl.type_var;
    if (block.decl.has_func_type && module_.GetFuncType(type) == nullptr)
      refuse(Kind::Invalid, type.loc, "unknown type: expected a block to name that of a function");
    return wabt::Result::Ok;
  }

  const wabt::Module& module_;
};

// Finds what is no longer in the parsed module.
class Scanner {
 public:
  Scanner(wabt::WastLexer& lexer, const wabt::Module& module, wabt::Errors& errors)
      : lexer_(lexer), module_(module), errors_(errors) {}

  bool run() {
    for (Token token = next(); token.token_type() != TokenType::Eof; token = next()) {
      const TokenType type = token.token_type();
      if (previous_ == TokenType::Lpar) lists_.push_back(type);
      check_immediate(token);
      check_segment(token);
      check_select(token);
      check_copy(token);
      closed_ = type == TokenType::Rpar ? list(0) : TokenType::Eof;
      if (type == TokenType::Rpar && !lists_.empty()) lists_.pop_back();
      const bool is_literal =
          token.HasLiteral() || (type >= TokenType::I8X16 && type <= TokenType::F64X2);
      in_constant_ = type == TokenType::Const || (in_constant_ && is_literal);
      previous_ = type;
    }
    return can_encode_;
  }

 private:
  // Skips annotations. A hint outside a function would be written into the wrong part of the
  // binary.
  Token next() {
    for (std::size_t depth = 0;;) {
      const Token token = lexer_.GetToken();
      const TokenType type = token.token_type();
      if (type == TokenType::Eof || (depth == 0 && type != TokenType::LparAnn)) return token;
      if (depth == 0 && token.text().starts_with("metadata.code.") && !is_in_function())
        refuse(Kind::Malformed, token.loc, "expected a code annotation to be in a function");
      if (type == TokenType::Lpar || type == TokenType::LparAnn) ++depth;
      if (type == TokenType::Rpar) --depth;
    }
  }

  [[nodiscard]] bool is_in_function() const {
    return std::ranges::find(lists_, TokenType::Func) != lists_.end();
  }

  [[nodiscard]] TokenType list(std::size_t depth) const {
    return depth < lists_.size() ? lists_[lists_.size() - 1 - depth] : TokenType::Module;
  }

  [[nodiscard]] bool is_limit() const {
    return (list(0) == TokenType::Memory || list(0) == TokenType::Table) &&
           (list(1) == TokenType::Module || list(1) == TokenType::Import) &&
           !wabt::IsTokenTypeOpcode(previous_);
  }

  // An index or an alignment is cut to 32 bits. The top half of those indices would be written as
  // negative numbers, or taken for none at all.
  void check_immediate(const Token& token) {
    const TokenType type = token.token_type();
    if (type == TokenType::AlignEqNat && number_in(token.text()) > UINT32_MAX)
      refuse(Kind::Invalid, token.loc, "expected an alignment of at most the size of the access");
    const bool is_heap_type = previous_ == TokenType::Ref || previous_ == TokenType::Null ||
                              previous_ == TokenType::RefNull;
    if (type == TokenType::Var && is_heap_type)
      check_heap_type(module_.GetFuncTypeIndex(wabt::Var(token.text(), token.loc)), token);
    if (type != TokenType::Nat || in_constant_ || (is_limit() && !is_heap_type)) return;
    const std::uint64_t index = number_in(token.literal().text);
    if (index > UINT32_MAX) refuse(Kind::Malformed, token.loc, "expected an index below 2^32");
    if (index > INT32_MAX) refuse(Kind::Invalid, token.loc, fmt::format("unknown index {}", index));
    if (is_heap_type) check_heap_type(static_cast<wabt::Index>(index), token);
  }

  // A heap type is a signed number, and wabt writes an unsigned one. So type 112 would be `func`.
  void check_heap_type(wabt::Index index, const Token& token) {
    if (index == 0 || std::bit_width(index) % 7 != 0 || !can_encode_) return;
    if (index >= module_.types.size())
      refuse(Kind::Invalid, token.loc, fmt::format("unknown type {}", index));
    can_encode_ = false;
    errors_.emplace_back(wabt::ErrorLevel::Error, token.loc,
                         fmt::format("a reference to type {} cannot be encoded", index));
  }

  // `(item)` would be left out, a segment without a type be given one, and one without an offset
  // be made passive.
  void check_segment(const Token& token) {
    const TokenType type = token.token_type();
    if (type == TokenType::Rpar && previous_ == TokenType::Item)
      refuse(Kind::Invalid, token.loc,
             "type mismatch in an element: expected a value, got nothing");
    if (type == TokenType::Rpar && in_bare_segment_)
      refuse(Kind::Malformed, token.loc, "expected an element segment to have a type, or `func`");
    if ((closed_ == TokenType::Table || closed_ == TokenType::Memory) && type != TokenType::Lpar &&
        (list(0) == TokenType::Elem || list(0) == TokenType::Data)) {
      refuse(Kind::Malformed, token.loc, "expected an active segment to have an offset");
    }
    in_bare_segment_ =
        type == TokenType::Elem
            ? list(1) == TokenType::Module
            : in_bare_segment_ &&
                  (type == TokenType::Var || type == TokenType::Nat || type == TokenType::Declare);
  }

  // `select (result)` would be written as a plain `select`.
  void check_select(const Token& token) {
    const TokenType type = token.token_type();
    const bool continues_results = (type == TokenType::Lpar && previous_ != TokenType::Result) ||
                                   type == TokenType::Result ||
                                   (type == TokenType::Rpar && previous_ == TokenType::Result);
    if (select_ == Select::Plain && type == TokenType::Result) select_ = Select::Empty;
    if (select_ == Select::Empty && !continues_results && previous_ != TokenType::Result)
      refuse(Kind::Invalid, select_place_, "expected select to have exactly one result");
    if (!continues_results) select_ = type == TokenType::Select ? Select::Plain : Select::Outside;
    if (type == TokenType::Select) select_place_ = token.loc;
  }

  // A copy that names only its destination would be given the source 0.
  void check_copy(const Token& token) {
    const TokenType type = token.token_type();
    const bool is_index = type == TokenType::Nat || type == TokenType::Var;
    if (needs_source_ && !is_index)
      refuse(Kind::Malformed, token.loc, "expected a copy to name its source as well");
    needs_source_ =
        is_index && (previous_ == TokenType::TableCopy || previous_ == TokenType::MemoryCopy);
  }

  enum class Select : std::uint8_t { Outside, Plain, Empty };

  wabt::WastLexer& lexer_;
  const wabt::Module& module_;
  wabt::Errors& errors_;
  std::vector<TokenType> lists_;  // the first token of each enclosing one
  TokenType previous_ = TokenType::Eof;
  TokenType closed_ = TokenType::Eof;  // the first token of the list that has just ended
  bool needs_source_ = false;
  bool in_constant_ = false;
  bool in_bare_segment_ = false;  // which so far has only names and numbers
  Select select_ = Select::Outside;
  wabt::Location select_place_;
  bool can_encode_ = true;
};

}  // namespace

bool check_for_losses(wabt::WastLexer& lexer, wabt::Module& module, wabt::Errors& errors) {
  const bool can_encode = Scanner(lexer, module, errors).run();
  BlockTypes checker(module);
  for (wabt::Func* function : module.funcs) wabt::ExprVisitor(&checker).VisitFunc(function);
  return can_encode;
}

}  // namespace smelt::read
