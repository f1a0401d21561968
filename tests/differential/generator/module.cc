// A whole module: its memories, tables, globals and helpers, and a function for each theme drawn.
#include <stdexcept>
#include <string_view>

#include "tests/differential/generator/code.h"

namespace smelt::differential {
namespace {

Sexp general_code(Code& code) { return code.statements(code.random.between(3, 7), 2); }

Sexp table_calls(Code& code) {
  Sexp body;
  if (code.random.one_in(2)) body += {"if", code.rarely(), {"then", code.table_operation()}};
  body += code.indirect_call();
  return body += code.indirect_call();
}

struct Theme {
  const char* name;
  int weight;
  Sexp (*write)(Code&);
};

constexpr Theme kThemes[] = {
    {"loops", 7, counted_loops},      {"frames", 3, frame_accesses},
    {"bounded", 1, bounded_accesses}, {"bulk", 1, bulk_operations},
    {"products", 3, wide_products},   {"tables", 1, table_calls},
    {"dispatch", 1, dispatch_loop},   {"general", 5, general_code},
    {"vectors", 3, vector_loop},
};

constexpr const char* kHelpers = R"(
  (type $unary (func (param i64) (result i64)))
  (type $two (func (param i64 i32) (result i32 i64)))
  (global $sp (export "sp") (mut i32) (i32.const 4096))
  (global $G (export "G") (mut i64) (i64.const 5))
  (global $fixed i32 (i32.add (i32.const 40) (i32.const 2)))
  (table $t 8 12 funcref)
  (table $spare 8 12 funcref)
  (elem (table $t) (i32.const 0) func $u0 $u0 $u2 $two)
  (elem (table $t) (i32.const 1) func $u1)
  (elem (table $t) (i32.const 5) funcref (ref.func $u1) (ref.null func))
  (elem $functions func $u2 $u0)
  (data $bytes "the bytes of a passive segment")
  (func $u0 (type $unary) (i64.rotl (local.get 0) (i64.const 9)))
  (func $u1 (type $unary) (global.get $G) (global.set $G (local.get 0)))
  (func $u2 (type $unary) (i64.store (i32.const 16) (local.get 0)) (i64.load (i32.const 20)))
  (func $two (type $two) (i32.wrap_i64 (local.get 0)) (i64.extend_i32_s (local.get 1)))
  (func $poke (param i32 i64)
    (global.set $g0 (i32.add (global.get $g0) (global.get $sp)))
    (i64.store offset=2 (local.get 0) (local.get 1)))
  (func $recurse (param i64 i32) (result i64)
    (if (i32.eqz (local.get 1)) (then (return (local.get 0))))
    (i64.store8 (local.get 1) (local.get 0))
    (i64.sub (call $recurse (call $u1 (local.get 0)) (i32.sub (local.get 1) (i32.const 1)))
             (local.get 0))))";

constexpr const char* kFloatHelpers = R"(
  (func $settle_f (param f32) (result f32) (local $bits i32)
    (local.set $bits (i32.reinterpret_f32 (local.get 0)))
    (f32.reinterpret_i32 (select (i32.and (local.get $bits) (i32.const 0x7fc00000))
                                 (local.get $bits) (f32.ne (local.get 0) (local.get 0)))))
  (func $settle_F (param f64) (result f64) (local $bits i64)
    (local.set $bits (i64.reinterpret_f64 (local.get 0)))
    (f64.reinterpret_i64 (select (i64.and (local.get $bits) (i64.const 0x7ff8000000000000))
                                 (local.get $bits) (f64.ne (local.get 0) (local.get 0))))))";

constexpr const char* kVectorHelpers = R"(
  (func $settle_s (param v128) (result v128)
    (v128.andnot (local.get 0)
      (v128.and (f32x4.ne (local.get 0) (local.get 0)) (i32x4.splat (i32.const 0x803fffff)))))
  (func $settle_d (param v128) (result v128)
    (v128.andnot (local.get 0) (v128.and (f64x2.ne (local.get 0) (local.get 0))
                                         (i64x2.splat (i64.const 0x8007ffffffffffff)))))
  (func $fold (param v128) (result i64)
    (i64.add (i64x2.extract_lane 0 (local.get 0))
             (i64.mul (i64x2.extract_lane 1 (local.get 0)) (i64.const 0x9e3779b97f4a7c15)))))";

constexpr const char* kExceptionHelpers = R"(
  (tag $e0 (param i64))
  (tag $e1)
  (func $maybe_throw (param i64)
    (global.set $G (i64.add (global.get $G) (i64.const 1)))
    (if (i64.eqz (i64.and (local.get 0) (i64.const 3))) (then (throw $e0 (local.get 0))))
    (if (i64.eqz (i64.and (local.get 0) (i64.const 28))) (then (throw $e1)))))";

constexpr const char* kTailCallHelpers = R"(
  (func $ping (param i64 i32) (result i64)
    (if (i32.eqz (local.get 1)) (then (return_call $u0 (local.get 0))))
    (return_call $pong (i32.sub (local.get 1) (i32.const 1)) (local.get 0) (global.get $G)))
  (func $pong (param i32 i64 i64) (result i64)
    (global.set $G (local.get 1))
    (return_call $ping (i64.sub (local.get 2) (local.get 1)) (local.get 0))))";

Features choose_features(Random& random) {
  return {.second_memory = random.one_in(4),
          .memory64 = random.one_in(4),
          .floats = random.one_in(2),
          .simd = random.one_in(3),
          .atomics = random.one_in(3),
          .exceptions = random.one_in(3),
          .tail_calls = random.one_in(3),
          .references = random.one_in(3),
          .table_changes = random.one_in(3),
          .wide_arithmetic = random.one_in(3)};
}

// Imports of the same name are given the same memory or global.
Sexp state(Random& random, Features& features) {
  Sexp fields;
  if (random.one_in(6)) {
    features.second_memory = true;
    fields += R"((memory $m0 (export "m0") (import "host" "memory") 1 3))";
    fields += R"((memory $m1 (import "host" "memory") 1 3))";
    fields += R"((global $g0 (export "g0") (import "host" "global") (mut i32)))";
    fields += R"((global $g1 (import "host" "global") (mut i32)))";
  } else {
    Sexp limits = features.atomics && random.one_in(2) ? "1 3 shared" : "1 3";
    if (random.one_in(8)) {
      features.minimum_bytes = random.between(20000, 20100);
      limits = std::to_string(features.minimum_bytes) + " 21000 (pagesize 1)";
    }
    fields += {"memory", "$m0", R"((export "m0"))", limits};
    if (features.second_memory) fields += R"((memory $m1 (export "m1") 1 2))";
    fields += R"((global $g0 (export "g0") (mut i32) (i32.const 1)))";
    fields += R"((global $g1 (export "g1") (mut i32) (i32.const 2)))";
  }
  if (features.memory64) fields += R"((memory $m64 (export "m64") i64 1 2))";
  return fields;
}

std::string calling_wide_routines(std::string text) {
  for (const std::string_view name : {"(i64.add128", "(i64.sub128", "(i64.mul_wide"}) {
    for (auto at = text.find(name); at != std::string::npos; at = text.find(name, at)) {
      text.insert(at + 1, "call $");
    }
  }
  return text;
}

}  // namespace

std::vector<std::string> themes() {
  std::vector<std::string> names;
  for (const Theme& theme : kThemes) names.emplace_back(theme.name);
  return names;
}

TestModule generate(std::uint64_t seed, const std::string& theme, int function_count) {
  std::vector<Theme> urn;
  for (const Theme& each : kThemes) {
    if (theme.empty() || theme == each.name) urn.insert(urn.end(), each.weight, each);
  }
  if (urn.empty()) throw std::invalid_argument("no theme is named " + theme);

  Random random(Random(seed).bits());
  Features features = choose_features(random);
  features.simd |= theme == "vectors";
  Sexp fields = state(random, features);
  fields += kHelpers;
  if (features.floats) fields += kFloatHelpers;
  if (features.simd) fields += kVectorHelpers;
  if (features.exceptions) fields += kExceptionHelpers;
  if (features.tail_calls) fields += kTailCallHelpers;
  fields += multiplication_routines(random, features);

  TestModule module{.seed = seed};
  for (int k = 0; k < function_count; ++k) {
    const Theme& drawn = random.among(urn);
    const std::string name = drawn.name + std::to_string(k);
    Code code(random, features);
    const Sexp body = drawn.write(code);
    fields.text += "\n\n  " + code.finish(name, body).text;
    if (code.reaches.empty()) code.reaches.emplace_back();
    module.functions.push_back({name, code.reaches});
  }
  module.text = "(module" + fields.text + ")\n";
  module.text_without_wide_arithmetic =
      "(module" + calling_wide_routines(fields.text) + kWideArithmeticInHalves + ")\n";
  return module;
}

}  // namespace smelt::differential
