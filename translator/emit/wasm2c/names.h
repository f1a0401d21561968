// How stock wasm2c spells names and types in C.
#pragma once

#include <string>
#include <string_view>

#include "translator/ir/types.h"

namespace smelt::wasm2c {

// The two halves of w2c_MODULE_NAME. Different names can come out the same.
std::string mangle_module(std::string_view name);
std::string mangle_name(std::string_view name);

// False for exnref and typed references. The rest of this file takes only types that have one.
bool has_stock_form(const ir::ValueType& type);
bool has_stock_form(const ir::Signature& signature);

// "u32", "wasm_rt_funcref_t".
std::string stock_type(const ir::ValueType& type);

// void, a value's type, or "struct wasm_multi_ij".
std::string stock_result(const ir::Signature& signature);

// That struct's definition, which may be repeated, or nothing; and its member for one result.
std::string multi_definition(const ir::Signature& signature);
std::string multi_member(const ir::Signature& signature, std::size_t result);

// ", u32 l0, f64 l1", or only the types.
std::string stock_parameters(const ir::Signature& signature, bool named);

}  // namespace smelt::wasm2c
