// Random expressions over every numeric and vector operation whose result is fixed.
#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "tests/differential/generator/code.h"

namespace smelt::differential {
namespace {

struct Operation {
  std::string_view text;
  std::string_view signature;

  [[nodiscard]] std::string_view shape() const { return text.substr(0, text.find('.')); }
  [[nodiscard]] std::string_view name() const { return text.substr(text.find('.') + 1); }
  [[nodiscard]] bool mentions(std::string_view word) const {
    return text.find(word) != std::string_view::npos;
  }
};

// Only the names and types come from the translator. A wrong one would not validate.
constexpr Operation kOperations[] = {
#define OP(name, text, fields, signature, flags, c_form) {text, signature},
#include "translator/ir/ops.def"
#undef OP
};

constexpr std::string_view kWasmNames[] = {
#define WABT_OPCODE(result, result2, a, b, c, size, prefix, code, name, text, decompiled) text,
#include <wabt/opcode.def>
#undef WABT_OPCODE
};

Sexp float_constant(const std::string& type, std::uint64_t bits, int exponent_size,
                    int fraction_size) {
  const std::uint64_t fraction = bits & ((1ULL << fraction_size) - 1);
  const int all_ones = (1 << exponent_size) - 1;
  const int exponent = static_cast<int>(bits >> fraction_size) & all_ones;
  std::string text = bits >> (exponent_size + fraction_size) != 0 ? "-" : "";
  if (exponent == all_ones) {
    text += fraction == 0 ? "inf" : fmt::format("nan:{:#x}", fraction);
  } else {
    text += fmt::format("{:#x}p{}", fraction | (exponent == 0 ? 0 : 1ULL << fraction_size),
                        std::max(exponent, 1) - all_ones / 2 - fraction_size);
  }
  return {type + ".const", text};
}

constexpr Width kWidths[] = {
    {'i', 4, "i32.load", "i32.store"},       {'i', 4, "i32.load", "i32.store"},
    {'i', 1, "i32.load8_u", "i32.store8"},   {'i', 1, "i32.load8_s", "i32.store8"},
    {'i', 2, "i32.load16_u", "i32.store16"}, {'i', 2, "i32.load16_s", "i32.store16"},
    {'I', 8, "i64.load", "i64.store"},       {'I', 8, "i64.load", "i64.store"},
    {'I', 8, "i64.load", "i64.store"},       {'I', 1, "i64.load8_u", "i64.store8"},
    {'I', 2, "i64.load16_s", "i64.store16"}, {'I', 4, "i64.load32_u", "i64.store32"},
    {'I', 4, "i64.load32_s", "i64.store32"}, {'f', 4, "f32.load", "f32.store"},
    {'F', 8, "f64.load", "f64.store"},       {'v', 16, "v128.load", "v128.store"},
};

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_exact(const Operation& op) {
  if (op.signature.empty() || op.mentions("relaxed")) return false;
  if (std::ranges::find(kWasmNames, op.text) == std::end(kWasmNames)) return false;
  if (is_among(op.shape(), {"f32", "f64", "f32x4", "f64x2"})) {
    return !op.mentions("mote") &&
           !is_among(op.name(), {"add", "sub", "mul", "div", "min", "max", "ceil", "floor", "trunc",
                                 "nearest", "sqrt"});
  }
  return is_among(op.shape(), {"i32", "i64", "v128", "i8x16", "i16x8", "i32x4", "i64x2"});
}

const std::vector<Operation>& operations_giving(char type) {
  static const auto by_result = [] {
    std::map<char, std::vector<Operation>> result;
    for (const Operation& op : kOperations) {
      if (is_exact(op)) result[op.signature.back()].push_back(op);
    }
    return result;
  }();
  return by_result.at(type);
}

int lanes_of(std::string_view shape) {
  return std::stoi(std::string(shape.substr(shape.find('x') + 1)));
}

Sexp immediates(const Operation& op, Random& random) {
  Sexp list;
  if (op.mentions("_lane")) list += random.below(lanes_of(op.shape()));
  if (op.mentions("shuffle")) {
    const int group = random.pick({1, 2, 4, 8});
    for (int lane = 0, from = 0; lane < 16; ++lane) {
      if (lane % group == 0) from = random.below(32 / group) * group;
      list.text += " " + std::to_string(from + lane % group);
    }
  }
  return list;
}

// What settle() does to a vector of floats.
Sexp settle_in_place(const std::string& shape, const Sexp& local, const Sexp& loose) {
  const Sexp open_bits = shape == "f32x4" ? Sexp{"i32x4.splat", i32(0x803fffff)}
                                          : Sexp{"i64x2.splat", i64(0x8007ffffffffffff)};
  return {"v128.andnot",
          tee(local, loose),
          {"v128.and", {shape + ".ne", get(local), get(local)}, open_bits}};
}

}  // namespace

char Code::any_type() {
  if (features.simd && random.one_in(3)) return 'v';
  if (features.floats && random.one_in(3)) return random.pick({'f', 'F'});
  return random.pick({'i', 'I'});
}

Width Code::width_of(char type) {
  for (;;) {
    const Width& width = random.among(kWidths);
    if (width.type == type) return width;
  }
}

Width Code::any_width() { return width_of(any_type()); }

Sexp Code::memory32() { return features.second_memory && random.one_in(3) ? "$m1" : ""; }

Sexp Code::pointer() { return get(random.pick({"$a", "$b", "$c"})); }

Sexp Code::constant(char type) {
  switch (type) {
    case 'i': return i32(random.integer());
    case 'I': return i64(random.integer());
    case 'f': return float_constant("f32", random.f32(), 8, 23);
    case 'F': return float_constant("f64", random.f64(), 11, 52);
    default: break;
  }
  if (random.one_in(2)) return {"v128.const i64x2", random.integer(), random.integer()};
  if (random.one_in(2)) return {"v128.const i64x2", random.f64(), random.f64()};
  return {"v128.const i32x4", random.f32(), random.f32(), random.f32(), random.f32()};
}

Sexp Code::condition() {
  if (random.one_in(2)) return {"i32.and", value('i', 1), i32(1 << random.below(4))};
  return {random.pick({"i64.lt_u", "i64.gt_s", "i64.le_u"}), value('I', 1), get("$y")};
}

Sexp Code::rarely() {
  return {
      "i32.eq", {"i32.and", wrap(get(random.pick({"$x", "$y"}))), i32(15)}, i32(random.below(15))};
}

// Memories go by number, since wabt does not resolve their names in atomic instructions.
Code::Place Code::place(int depth, int alignment) {
  Sexp address;
  switch (random.below(5)) {
    case 0: address = i32(random.below(64) * alignment); break;
    case 1: address = {"i32.and", value('i', depth), i32(random.pick({0xff, 0x3fff}))}; break;
    case 2: address = {"i32.add", pointer(), i32(random.between(-8, 24))}; break;
    default: address = pointer();
  }
  if (alignment > 1 && !random.one_in(6)) address = {"i32.and", address, i32(-alignment)};
  const Sexp displacement = offset(random.one_in(2) ? random.below(5) * alignment : 0);
  if (!features.memory64 || !random.one_in(3)) {
    return {(memory32().text.empty() ? "" : "1 ") + displacement.text, address};
  }
  address = {random.pick({"i64.extend_i32_u", "i64.extend_i32_s"}), address};
  if (random.one_in(8)) address = {"select", get("$x"), address, rarely()};
  return {(features.second_memory ? "2 " : "1 ") + displacement.text, address};
}

Sexp Code::leaf(char type) {
  if (random.one_in(4)) return constant(type);
  if (type == 'i' && random.one_in(3)) {
    if (random.one_in(3)) return {"global.get", random.pick({"$g0", "$g1", "$sp", "$fixed"})};
    return get(random.pick({"$a", "$n"}));
  }
  if (type == 'I' && random.one_in(2)) {
    return random.one_in(4) ? Sexp{"global.get", "$G"} : get(random.pick({"$x", "$y"}));
  }
  return get(variable(type));
}

Sexp Code::load(char type, int depth) {
  const auto [where, address] = place(depth);
  if (type != 'v' || random.one_in(2)) return {width_of(type).load, where, address};
  if (random.one_in(3)) {
    const int bits = random.pick({8, 16, 32, 64});
    // With a lane, a lone number would be taken for the memory.
    return {"v128.load" + std::to_string(bits) + "_lane",
            where,
            "align=1",
            random.below(128 / bits),
            address,
            value('v', depth)};
  }
  const std::string form =
      random.pick({"8x8_s", "8x8_u", "16x4_s", "16x4_u", "32x2_s", "32x2_u", "8_splat", "16_splat",
                   "32_splat", "64_splat", "32_zero", "64_zero"});
  return {"v128.load" + form, where, address};
}

Sexp Code::operation(char type, int depth) {
  const auto is_available = [&](char letter) {
    if (letter == 'v') return features.simd;
    return features.floats || (letter != 'f' && letter != 'F');
  };
  Operation op = random.among(operations_giving(type));
  while (!std::ranges::all_of(op.signature, is_available))
    op = random.among(operations_giving(type));

  const bool divides = op.mentions(".div_") || op.mentions(".rem_");
  const bool converts = op.mentions(".trunc_f");
  // A function that nearly always traps would test little.
  if (converts && !random.one_in(4)) return leaf(type);
  Sexp operands = immediates(op, random);
  for (std::size_t k = 0; op.signature[k] != ':'; ++k) {
    Sexp operand = value(op.signature[k], depth);
    if (divides && k == 1 && !random.one_in(4)) {
      operand = {type_name(type) + ".or", operand, type == 'i' ? i32(1) : i64(1)};
    }
    operands.text += " " + operand.text;
  }
  return {std::string(op.text), operands};
}

Sexp Code::vector_operation(const Sexp& x, const Sexp& y) {
  if (random.one_in(5)) {
    const std::string shape = random.pick({"f32x4", "f64x2"});
    const char* const convert = shape == "f32x4" ? ".demote_f64x2_zero" : ".promote_low_f32x4";
    const Sexp result =
        random.one_in(3)
            ? Sexp{shape + random.pick({".ceil", ".floor", ".trunc", ".nearest", ".sqrt", convert}),
                   x}
            : Sexp{shape + random.pick({".add", ".sub", ".mul", ".div", ".min", ".max"}), x, y};
    return settle_in_place(shape, fresh("v128"), result);
  }
  const Operation& op = random.among(operations_giving('v'));
  Sexp operands = immediates(op, random);
  for (std::size_t k = 0; op.signature[k] != ':'; ++k) {
    const char type = op.signature[k];
    if (type == 'v') {
      operands += k == 0 ? x : k == 1 ? y : constant('v');
    } else if (type == 'i' && random.one_in(2)) {
      operands += random.one_in(2) ? wrap(get("$x")) : Sexp{"i32x4.extract_lane 1", y};
    } else {
      operands += constant(type);
    }
  }
  return {std::string(op.text), operands};
}

Sexp Code::value(char type, int depth) {
  if (depth-- == 0) return leaf(type);
  const Sexp result = {"result", type_name(type)};
  switch (random.below(16)) {
    case 0: return leaf(type);
    case 1:
    case 2: return load(type, depth);
    case 3: return {"select", value(type, depth), value(type, depth), value('i', depth)};
    case 4: return {"local.tee", variable(type), value(type, depth)};
    case 5:
      if (random.one_in(2)) {
        return {"if",
                result,
                value('i', depth),
                {"then", value(type, depth)},
                {"else", value(type, depth)}};
      }
      return {"block",
              result,
              {"drop", {"br_if 0", value(type, depth), value('i', depth)}},
              value(type, depth)};
    case 6:
    case 7:
    case 8:
      if (type == 'f' || type == 'F') return settle(type, loose(type, depth + 1));
      if (type == 'v' && features.floats) {
        const char shape = random.pick({'s', 'd'});
        return settle(shape, loose(shape, depth + 1));
      }
      [[fallthrough]];
    default: return operation(type, depth);
  }
}

Sexp Code::loose(char shape, int depth) {
  const bool is_vector = shape == 's' || shape == 'd';
  const char type = is_vector ? 'v' : shape;
  if (depth-- == 0)
    return random.one_in(2) ? get(loose_variable(shape)) : value(type, random.below(2));
  const std::string prefix =
      is_vector ? (shape == 's' ? "f32x4." : "f64x2.") : type_name(shape) + ".";
  switch (random.below(10)) {
    case 0:
      return {prefix + random.pick({"ceil", "floor", "trunc", "nearest", "sqrt"}),
              loose(shape, depth)};
    case 1: return {prefix + random.pick({"neg", "abs"}), loose(shape, depth)};
    case 2: return {"select", loose(shape, depth), loose(shape, depth), condition()};
    case 3:
      if (shape == 'f') return {"f32.demote_f64", loose('F', depth)};
      if (shape == 'F') return {"f64.promote_f32", loose('f', depth)};
      if (shape == 's') return {"f32x4.demote_f64x2_zero", loose('d', depth)};
      return {"f64x2.promote_low_f32x4", loose('s', depth)};
    case 4:
    case 5: {
      // The operands with which a C compiler would drop the operation.
      const char scalar = shape == 's' || shape == 'f' ? 'f' : 'F';
      Sexp unit = {type_name(scalar) + ".const", random.pick({"1", "-1", "0", "-0"})};
      if (is_vector) unit = {prefix + "splat", unit};
      const std::string name = prefix + random.pick({"add", "sub", "mul", "div"});
      return random.one_in(3) ? Sexp{name, unit, loose(shape, depth)}
                              : Sexp{name, loose(shape, depth), unit};
    }
    default:
      return {prefix + random.pick({"add", "sub", "mul", "div", "min", "max"}), loose(shape, depth),
              loose(shape, depth)};
  }
}

}  // namespace smelt::differential
