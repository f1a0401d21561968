#include "translator/emit/wasm2c/names.h"

#include <fmt/format.h>

#include <algorithm>

namespace smelt::wasm2c {
namespace {

struct StockType {
  ir::ValueType type;  // smelt's
  char letter;         // in the names of structs and their members
  std::string_view name;
};

constexpr StockType kTypes[] = {
    {{ir::Type::I32}, 'i', "u32"},
    {{ir::Type::I64}, 'j', "u64"},
    {{ir::Type::F32}, 'f', "f32"},
    {{ir::Type::F64}, 'd', "f64"},
    {{ir::Type::V128}, 'o', "v128"},
    {ir::kFuncRef, 'r', "wasm_rt_funcref_t"},
    {ir::kExternRef, 'e', "wasm_rt_externref_t"},
};

const StockType* find(const ir::ValueType& type) {
  return std::ranges::find(kTypes, type, &StockType::type);
}

bool is_between(char c, char first, char last) { return c >= first && c <= last; }

// An escape is 0x and two capital hex digits. It stands for any byte but a letter or digit, for an
// underscore at either end or after another, and for a digit that would make a 0x look like an
// escape. Stock misses that last case after 00x, which is where names collide.
std::string mangle(std::string_view name, std::string_view underscore) {
  enum class After : std::uint8_t { Other, Zero, ZeroX, Underscore };
  After after = After::Other;
  std::string text;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    bool plain = is_between(c, 'a', 'z') || is_between(c, 'A', 'Z') || is_between(c, '0', '9');
    if (c == '_') plain = i > 0 && i + 1 < name.size() && after != After::Underscore;
    if (after == After::ZeroX && (is_between(c, '0', '9') || is_between(c, 'A', 'F')))
      plain = false;

    if (!plain) {
      text += fmt::format("0x{:02X}", static_cast<unsigned char>(c));
      after = After::Other;
    } else if (c == '_') {
      text += underscore;
      after = After::Underscore;
    } else {
      text += c;
      if (after == After::Zero) {
        after = c == 'x' ? After::ZeroX : After::Other;
      } else {
        after = c == '0' ? After::Zero : After::Other;
      }
    }
  }
  return text;
}

std::string multi_name(const ir::Signature& signature) {
  std::string name = "wasm_multi_";
  for (const ir::ValueType& type : signature.results) name += find(type)->letter;
  return name;
}

}  // namespace

std::string mangle_module(std::string_view name) { return mangle(name, "__"); }

std::string mangle_name(std::string_view name) { return mangle(name, "_"); }

bool has_stock_form(const ir::ValueType& type) { return find(type) != std::end(kTypes); }

bool has_stock_form(const ir::Signature& signature) {
  const auto has_form = [](const ir::ValueType& type) { return has_stock_form(type); };
  return std::ranges::all_of(signature.params, has_form) &&
         std::ranges::all_of(signature.results, has_form);
}

std::string stock_type(const ir::ValueType& type) { return std::string(find(type)->name); }

std::string stock_result(const ir::Signature& signature) {
  if (signature.results.size() > 1) return "struct " + multi_name(signature);
  return signature.results.empty() ? "void" : stock_type(signature.results[0]);
}

std::string multi_member(const ir::Signature& signature, std::size_t result) {
  return fmt::format("{}{}", find(signature.results[result])->letter, result);
}

std::string multi_definition(const ir::Signature& signature) {
  if (signature.results.size() < 2) return "";
  std::string members;
  for (std::size_t i = 0; i < signature.results.size(); ++i) {
    members += fmt::format(" {} {};", stock_type(signature.results[i]), multi_member(signature, i));
  }
  return fmt::format("\n#ifndef {0}\n#define {0} {0}\nstruct {0} {{{1} }};\n#endif\n",
                     multi_name(signature), members);
}

std::string stock_parameters(const ir::Signature& signature, bool named) {
  std::string text;
  for (std::size_t i = 0; i < signature.params.size(); ++i) {
    text += ", " + stock_type(signature.params[i]);
    if (named) text += fmt::format(" l{}", i);
  }
  return text;
}

}  // namespace smelt::wasm2c
