#include "translator/emit/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "translator/translator.h"

namespace smelt::emit {
namespace {

using ir::Type;

bool is_alphanumeric(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

// Keywords, the system's macros that are not in capitals, and the header's own words.
constexpr std::string_view kReserved =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await "
    "co_return co_yield compl complex concept const const_cast consteval constexpr constinit "
    "context continue contract_assert decltype default delete do double dynamic_cast else emit "
    "enum "
    "errno explicit export extern false float for foreach forever friend get goto h_addr h_errno "
    "i386 if imaginary inline int linux long math_errhandling mutable namespace new noexcept "
    "noreturn not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires restrict result return s6_addr sched_priority self short signals "
    "signed sizeof slots smelt st_atime st_ctime st_mtime static static_assert static_cast stderr "
    "stdin stdout struct switch template this thread_local throw true try typedef typeid typename "
    "typeof typeof_unqual union unix unsigned using virtual void volatile while xor xor_eq ";

// `name` is readable, so with an underscore after it it is no other.
bool is_reserved(const std::string& name, std::string_view prefix) {
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  const bool is_numbered = name.size() > 1 && (name[0] == 'l' || name[0] == 'r') &&
                           name.find_first_not_of("0123456789", 1) == std::string::npos;
  const auto is_in = [&](std::string_view space) {
    return name.starts_with(fmt::format("{}_", space));
  };
  return is_numbered || std::ranges::none_of(name, is_lower) || name.ends_with("_t") ||
         is_in(prefix) || is_in("smelt") || is_in("sa") || is_in("si") ||
         kReserved.find(" " + name + " ") != std::string_view::npos;
}

}  // namespace

std::string readable(std::string_view name) {
  std::string text;
  bool gap = false;
  for (const char c : name) {
    if (text.size() >= kLongestReadableName) break;
    if (!is_alphanumeric(c)) {
      gap = !text.empty();
      continue;
    }
    if (std::exchange(gap, false)) text += '_';
    text += c;
  }
  return text;
}

std::string mangle(std::string_view name) {
  std::string text;
  char previous = '_';
  for (const char c : name) {
    if ((is_alphanumeric(c) || c == '_') && (c != 'X' || previous != '_')) {
      text += c;
    } else {
      text += fmt::format("_X{:02X}", static_cast<unsigned char>(c));
    }
    previous = c;
  }
  return text;
}

std::string banner(std::string_view origin) {
  return fmt::format("// Translated {}. Do not edit.\n",
                     origin.empty() ? "from WebAssembly by smelt" : origin);
}

std::vector<std::string> import_members(const ir::Module& module) {
  std::vector<std::string> members;
  std::set<std::string> taken;
  for (const ir::Import& import : module.imports) {
    std::string member = fmt::format("import_{}_{}", mangle(import.module), mangle(import.name));
    if (!taken.insert(member).second) member += fmt::format("_Xn{}", members.size());
    members.push_back(std::move(member));
  }
  return members;
}

const char* public_type(Type type) {
  switch (type) {
    case Type::I32: return "uint32_t";
    case Type::I64: return "uint64_t";
    case Type::F32: return "float";
    case Type::F64: return "double";
    case Type::V128: return "smelt_v128";
    case Type::Ref:
    case Type::Exn: return "void*";
    default: return "void";
  }
}

std::string tuple_name(const ir::Signature& signature) {
  std::string name = "smelt_results_";
  for (const ir::ValueType& type : signature.results)
    name += type.is_reference() ? 'r' : letter_of(type.type);
  return name;
}

std::string tuple_definition(const ir::Signature& signature) {
  std::string members;
  for (std::size_t i = 0; i < signature.results.size(); ++i) {
    members += fmt::format(" {} r{};", public_type(signature.results[i].type), i);
  }
  return fmt::format(
      "#ifndef {0}_defined\n#define {0}_defined\ntypedef struct {0} {{{1} }} {0};\n#endif\n",
      tuple_name(signature), members);
}

std::string public_result(const ir::Signature& signature) {
  const Type type = signature.result_type();
  return type == Type::Tuple ? tuple_name(signature) : public_type(type);
}

ParameterNames parameter_names(const ir::Module& module, ir::Index function,
                               std::string_view prefix) {
  const auto& given = module.functions[function].local_names;
  ParameterNames names;
  std::set<std::string> taken;
  for (ir::Index i = 0; i < module.signature_of(function).params.size(); ++i) {
    std::string name = given.contains(i) ? readable(given.at(i)) : "";
    const bool is_usable = !name.empty() && name[0] > '9' && taken.insert(name).second;
    if (is_usable && is_reserved(name, prefix)) name += '_';
    names.push_back(is_usable ? name : fmt::format("l{}", i));
  }
  return names;
}

std::string public_parameters(const ir::Signature& signature, const ParameterNames& names) {
  std::string text;
  for (std::size_t i = 0; i < signature.params.size(); ++i) {
    text += fmt::format(", {} {}", public_type(signature.params[i].type),
                        names.empty() ? fmt::format("l{}", i) : names[i]);
  }
  return text;
}

std::string public_pointer(const ir::Module& module, ir::Kind kind, ir::Index index) {
  if (kind == ir::Kind::Table) return "smelt_table*";
  if (kind == ir::Kind::Memory) return "smelt_memory*";
  if (kind == ir::Kind::Tag) return "smelt_tag*";
  const ir::Global& global = module.globals[index];
  return fmt::format("{}{}*", public_type(global.type.type), global.is_mutable ? "" : " const");
}

}  // namespace smelt::emit

std::string smelt::c_prefix(std::string_view text) {
  const std::string name = emit::readable(text);
  // `smelt_` is the runtime's. Hosts rely on `fn1_` becoming `wasm_fn1_`.
  const auto digit_at = [&](std::size_t i) {
    return i < name.size() && name[i] >= '0' && name[i] <= '9';
  };
  // With `_create`, `_destroy` or `_start`, each of these is a name in the C library.
  constexpr std::string_view kSystem[] = {"cnd", "epoll", "memfd", "mtx", "pthread",
                                          "sem", "thrd",  "timer", "tss", "va"};
  const bool taken = std::ranges::count(kSystem, name) > 0 || name == "smelt" ||
                     name.starts_with("smelt_") || name.starts_with("SMELT") || digit_at(0) ||
                     (name.starts_with("fn") && digit_at(2));
  if (name.empty()) return "wasm";
  return taken ? "wasm_" + name : name;
}
