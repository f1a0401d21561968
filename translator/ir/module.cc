#include "translator/ir/module.h"

#include <fmt/format.h>

namespace smelt::ir {
namespace {

std::string limits_to_text(const Limits& limits) {
  std::string text = fmt::format("{}{}", limits.is64 ? "i64 " : "", limits.minimum);
  if (limits.maximum) text += fmt::format(" {}", *limits.maximum);
  return text;
}

}  // namespace

std::optional<std::uint64_t> as_number(const ConstExpr& expr) {
  if (expr.size() != 1 || expr[0].op != Op::Const) return std::nullopt;
  if (expr[0].type == Type::V128 || expr[0].type == Type::Ref || expr[0].type == Type::Exn)
    return std::nullopt;
  return expr[0].bits;
}

std::uint64_t Memory::minimum_bytes() const {
  if (limits.minimum > UINT64_MAX >> page_size_log2) return UINT64_MAX;
  return limits.minimum << page_size_log2;
}

std::uint64_t hash_of(std::string_view text, std::uint64_t hash) {
  for (const char c : text) hash = (hash ^ static_cast<std::uint8_t>(c)) * 0x100'0000'01b3;
  return hash;
}

// Saved profiles hold it, so it takes the operations' names and not their numbers.
std::uint64_t fingerprint_of(const Function& function) {
  std::uint64_t hash = hash_of(function.name);
  for (const Inst& inst : function.body.code) hash = hash_of(info(inst.op).text, hash);
  return hash;
}

std::string describe(const Module& module, Kind kind, Index index) {
  switch (kind) {
    case Kind::Func: return module.types.text(module.signature_of(index));
    case Kind::Tag:
      return module.types.text(module.types[module.tags[index].type]).replace(1, 4, "tag");
    case Kind::Table: {
      const Table& table = module.tables[index];
      return fmt::format("(table {} {})", limits_to_text(table.limits),
                         module.types.text(table.element));
    }
    case Kind::Memory: {
      const Memory& memory = module.memories[index];
      return fmt::format("(memory {}{}{})", limits_to_text(memory.limits),
                         memory.shared ? " shared" : "",
                         memory.page_size_log2 == 0 ? " (pagesize 1)" : "");
    }
    case Kind::Global: {
      const Global& global = module.globals[index];
      const std::string type = module.types.text(global.type);
      return fmt::format("(global {})", global.is_mutable ? "(mut " + type + ")" : type);
    }
  }
  return "";
}

}  // namespace smelt::ir
