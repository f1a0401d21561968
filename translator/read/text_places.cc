#include "translator/read/text_places.h"

#include <wabt/cast.h>

#include "translator/read/binary.h"

namespace smelt::read {
namespace {

using wabt::cast;
using wabt::ExprType;
using Field = wabt::ModuleFieldType;

// Counts instructions in the order in which they are encoded.
class Counter {
 public:
  Counter(ir::Index wanted, const wabt::Location& start) : left_(wanted), last_(start) {}

  void walk(const wabt::ExprList& code) {
    for (const wabt::Expr& expr : code) {
      if (expr.type() != ExprType::CodeMetadata) pass(expr.loc);
      switch (expr.type()) {
        case ExprType::Block: walk(cast<wabt::BlockExpr>(&expr)->block.exprs); break;
        case ExprType::Loop: walk(cast<wabt::LoopExpr>(&expr)->block.exprs); break;
        case ExprType::TryTable: walk(cast<wabt::TryTableExpr>(&expr)->block.exprs); break;
        case ExprType::If:
          walk(cast<wabt::IfExpr>(&expr)->true_.exprs);
          if (!cast<wabt::IfExpr>(&expr)->false_.empty()) pass(expr.loc);
          walk(cast<wabt::IfExpr>(&expr)->false_);
          break;
        case ExprType::Try:
          walk(cast<wabt::TryExpr>(&expr)->block.exprs);
          for (const wabt::Catch& arm : cast<wabt::TryExpr>(&expr)->catches) {
            pass(arm.loc);
            walk(arm.exprs);
          }
          break;
        default: continue;
      }
      pass_end();
    }
  }

  // An `end` may not be written. What is wrong at one is what the instruction before it left.
  void pass_end() { pass(last_); }

  std::optional<wabt::Location> found;

 private:
  void pass(const wabt::Location& location) {
    last_ = location;
    if (--left_ == 0) found = location;
  }

  std::int64_t left_;
  wabt::Location last_;
};

std::optional<Field> field_of(Section section) {
  switch (section) {
    case Section::Type: return Field::Type;
    case Section::Import: return Field::Import;
    case Section::Function:
    case Section::Code: return Field::Func;
    case Section::Table: return Field::Table;
    case Section::Memory: return Field::Memory;
    case Section::Global: return Field::Global;
    case Section::Export: return Field::Export;
    case Section::Start: return Field::Start;
    case Section::Element: return Field::ElemSegment;
    case Section::Data: return Field::DataSegment;
    case Section::Tag: return Field::Tag;
    default: return std::nullopt;
  }
}

}  // namespace

std::string place_of(const wabt::Location& location) {
  return std::to_string(location.line) + ":" + std::to_string(location.first_column);
}

std::optional<wabt::Location> locate(const wabt::Module& module, Site site) {
  const auto section = static_cast<Section>(site.section);
  for (const wabt::ModuleField& field : module.fields) {
    if (field.type() != field_of(section) || site.item-- != 0) continue;
    Counter counter(site.instruction, field.loc);
    if (section == Section::Code) counter.walk(cast<wabt::FuncModuleField>(&field)->func.exprs);
    counter.pass_end();
    return counter.found.value_or(field.loc);
  }
  return std::nullopt;
}

}  // namespace smelt::read
