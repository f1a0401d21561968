// The grammar of scripts. Modules are cut out as text, for the module reader.
#include "translator/read/script.h"

#include <fmt/format.h>
#include <wabt/literal.h>

#include <algorithm>
#include <array>
#include <utility>

#include "translator/error.h"
#include "translator/read/script_lexer.h"
#include "translator/read/text.h"
#include "translator/translator.h"

namespace smelt::read {
namespace {

using Command = ScriptCommand::Kind;
using ir::Type;

struct Shape {
  std::string_view name;
  Type type;
  unsigned lane_width;
  bool is_float;
};

constexpr std::array kShapes = {
    Shape{"i32.const", Type::I32, 32, false}, Shape{"i64.const", Type::I64, 64, false},
    Shape{"f32.const", Type::F32, 32, true},  Shape{"f64.const", Type::F64, 64, true},
    Shape{"i8x16", Type::V128, 8, false},     Shape{"i16x8", Type::V128, 16, false},
    Shape{"i32x4", Type::V128, 32, false},    Shape{"i64x2", Type::V128, 64, false},
    Shape{"f32x4", Type::V128, 32, true},     Shape{"f64x2", Type::V128, 64, true},
};

constexpr auto kModuleFields =
    std::to_array<std::string_view>({"type", "rec", "import", "func", "table", "memory", "global",
                                     "tag", "export", "start", "elem", "data"});

constexpr std::array kAnyHeaps = {ir::Heap::Any, ir::Heap::Eq, ir::Heap::I31, ir::Heap::Struct,
                                  ir::Heap::Array};

bool is_one_of(std::string_view word, const auto& words) {
  return std::ranges::find(words, word) != words.end();
}

[[noreturn]] void bad_number(std::string_view text) {
  throw ScriptSyntaxError(fmt::format("'{}' is not a number of its type", text));
}

std::uint64_t parse_integer(std::string_view text, unsigned width) {
  const auto parse = [text]<typename T>(T value, wabt::Result (*function)(const char*, const char*,
                                                                          T*, wabt::ParseIntType)) {
    const char* begin = std::to_address(text.begin());
    if (text.find_first_not_of("+-") == std::string_view::npos ||
        Failed(
            function(begin, begin + text.size(), &value, wabt::ParseIntType::SignedAndUnsigned))) {
      bad_number(text);
    }
    return std::uint64_t{value};
  };
  switch (width) {
    case 8: return parse(std::uint8_t{}, wabt::ParseInt8);
    case 16: return parse(std::uint16_t{}, wabt::ParseInt16);
    case 32: return parse(std::uint32_t{}, wabt::ParseInt32);
    default: return parse(std::uint64_t{}, wabt::ParseInt64);
  }
}

// wabt's parsers take only what its lexer has matched, so the spelling is checked here.
wabt::LiteralType classify_float(std::string_view text) {
  std::string_view rest = text;
  const auto take = [&rest](std::string_view any) {
    if (rest.empty() || any.find(rest[0]) == std::string_view::npos) return false;
    rest.remove_prefix(1);
    return true;
  };
  const auto take_digits = [&](std::string_view digits) {
    if (!take(digits)) return false;
    while (take(digits) || take("_")) {
    }
    return true;
  };
  constexpr std::string_view kDecimal = "0123456789";
  constexpr std::string_view kHex = "0123456789abcdefABCDEF";

  take("+-");
  if (rest == "inf") return wabt::LiteralType::Infinity;
  if (rest == "nan") return wabt::LiteralType::Nan;
  if (rest.starts_with("nan:0x")) {
    rest.remove_prefix(6);
    if (!take_digits(kHex) || !rest.empty()) bad_number(text);
    return wabt::LiteralType::Nan;
  }
  const bool hex = rest.starts_with("0x");
  if (hex) rest.remove_prefix(2);
  if (!take_digits(hex ? kHex : kDecimal)) bad_number(text);
  if (take(".")) take_digits(hex ? kHex : kDecimal);
  if (take(hex ? "pP" : "eE")) {
    take("+-");
    if (!take_digits(kDecimal)) bad_number(text);
  }
  if (!rest.empty()) bad_number(text);
  return hex ? wabt::LiteralType::Hexfloat : wabt::LiteralType::Float;
}

ScriptValue::Lane parse_float(std::string_view text, unsigned width) {
  if (text == "nan:canonical") return {.nan = ScriptValue::Nan::Canonical};
  if (text == "nan:arithmetic") return {.nan = ScriptValue::Nan::Arithmetic};
  const wabt::LiteralType type = classify_float(text);
  const char* begin = std::to_address(text.begin());
  const char* end = begin + text.size();
  std::uint32_t narrow = 0;
  std::uint64_t wide = 0;
  if (Failed(width == 32 ? wabt::ParseFloat(type, begin, end, &narrow)
                         : wabt::ParseDouble(type, begin, end, &wide))) {
    bad_number(text);
  }
  return {.bits = width == 32 ? narrow : wide};
}

std::size_t count_lines(const char* from, const char* to) {
  return static_cast<std::size_t>(std::count(from, to, '\n'));
}

// The keyword of the form that comes next, or nothing if a form does not.
std::string_view next_keyword(ScriptLexer lexer) {
  return lexer.next().kind == Token::Kind::Open ? lexer.next().text : std::string_view();
}

// Reads one top-level form, which is known to be balanced.
ScriptCommand read_command(std::string_view form, std::size_t line, std::size_t depth);

class CommandReader {
 public:
  CommandReader(std::string_view form, std::size_t line, std::size_t depth)
      : form_(form), lexer_(form), depth_(depth) {
    command_.line = line;
  }

  ScriptCommand read() && {
    const std::string_view keyword = next_keyword(lexer_);
    if (keyword == "module") {
      command_.kind = read_module_form();
    } else if (keyword == "invoke" || keyword == "get") {
      command_.kind = Command::Act;
      read_action();
    } else {
      open();
      command_.kind = read_operands(keyword);
      close();
    }
    return std::move(command_);
  }

 private:
  Token expect(Token::Kind kind, std::string_view what) {
    const Token token = lexer_.next();
    if (token.kind != kind) {
      throw ScriptSyntaxError(fmt::format("expected {}, not '{}'", what, token.text.substr(0, 40)));
    }
    return token;
  }

  std::string_view open() {
    expect(Token::Kind::Open, "'('");
    return atom("a keyword");
  }
  Token close() { return expect(Token::Kind::Close, "')'"); }
  std::string_view atom(std::string_view what) { return expect(Token::Kind::Atom, what).text; }
  std::string string() { return decode_string(expect(Token::Kind::String, "a string").text); }
  [[nodiscard]] bool at(Token::Kind kind) const { return lexer_.peek().kind == kind; }

  bool accept(std::string_view word) {
    if (lexer_.peek().text != word) return false;
    lexer_.next();
    return true;
  }

  std::string optional_id() {
    if (!lexer_.peek().text.starts_with('$')) return {};
    const std::string_view id = lexer_.next().text;
    return id.starts_with("$\"") && id.ends_with('"') ? '$' + decode_string(id.substr(1))
                                                      : std::string(id);
  }

  void read_thread() {
    constexpr std::size_t kDeepest = 64;
    if (depth_ == kDeepest) throw ScriptSyntaxError("threads are nested too deeply");
    command_.id = optional_id();
    while (next_keyword(lexer_) == "shared") {
      for (open(); at(Token::Kind::Open); close()) {
        if (open() != "module") throw ScriptSyntaxError("expected a module to share");
        command_.shared.push_back(optional_id());
      }
      close();
    }
    std::size_t line = command_.line;
    for (const char* counted = form_.data(); at(Token::Kind::Open);) {
      const Token start = lexer_.next();
      line += count_lines(std::exchange(counted, start.text.data()), start.text.data());
      command_.commands.push_back(read_command(lexer_.finish_form(start), line, depth_ + 1));
    }
  }

  Command read_operands(std::string_view keyword) {
    if (keyword == "thread") {
      read_thread();
      return Command::Thread;
    }
    if (keyword == "wait") {
      command_.target = optional_id();
      return Command::Wait;
    }
    if (keyword == "register") {
      command_.text = string();
      command_.target = optional_id();
      return Command::Register;
    }
    if (keyword == "assert_return") {
      read_action();
      while (!at(Token::Kind::Close)) command_.results.push_back(read_result());
      return Command::AssertReturn;
    }
    if (keyword == "assert_exception") {
      read_action();
      return Command::AssertException;
    }
    if (keyword == "assert_trap" || keyword == "assert_exhaustion" ||
        keyword == "assert_uninstantiable") {
      if (next_keyword(lexer_) == "module") {
        read_module_form();
      } else {
        read_action();
      }
      command_.text = string();
      return Command::AssertTrap;
    }
    if (keyword != "assert_unlinkable" && keyword != "assert_malformed" &&
        keyword != "assert_invalid") {
      throw ScriptSyntaxError(fmt::format("unknown command '{}'", keyword.substr(0, 40)));
    }
    read_module_form();
    command_.text = string();
    if (keyword == "assert_unlinkable") return Command::AssertUnlinkable;
    if (!command_.module) throw ScriptSyntaxError("expected a module, not an instance");
    return keyword == "assert_invalid" ? Command::AssertInvalid : Command::AssertMalformed;
  }

  Command read_module_form() {
    const Token start = lexer_.peek();
    if (open() != "module") throw ScriptSyntaxError("expected a module");
    if (accept("instance")) {
      command_.target = optional_id();
      if (!at(Token::Kind::Close)) command_.id = std::exchange(command_.target, optional_id());
      close();
      return Command::Instantiate;
    }
    const Token definition = lexer_.peek();
    const bool is_definition = accept("definition");
    command_.id = optional_id();

    ScriptModule& module = command_.module.emplace();
    module.line = command_.line + count_lines(form_.data(), start.text.data());
    if (accept("binary")) {
      module.form = ScriptModule::Form::Binary;
    } else if (accept("quote")) {
      module.form = ScriptModule::Form::Quote;
    }
    if (module.form == ScriptModule::Form::Text) {
      module.source = lexer_.finish_form(start);
      if (is_definition) {
        const std::size_t length = definition.text.size();
        const auto offset = static_cast<std::size_t>(definition.text.data() - start.text.data());
        module.source.replace(offset, length, length, ' ');
      }
    } else {
      while (at(Token::Kind::String)) module.source += string();
      close();
    }
    return is_definition ? Command::Define : Command::Instantiate;
  }

  void read_action() {
    const std::string_view keyword = open();
    if (keyword != "invoke" && keyword != "get") throw ScriptSyntaxError("expected invoke or get");
    ScriptAction& action = command_.action.emplace();
    action.is_get = keyword == "get";
    action.instance = optional_id();
    action.name = string();
    while (!action.is_get && at(Token::Kind::Open)) {
      const ScriptValue& value = action.arguments.emplace_back(read_value());
      const auto is_pattern = [](const auto& lane) { return lane.nan != ScriptValue::Nan::No; };
      if (value.kind == ScriptValue::Kind::NonNull || value.kind == ScriptValue::Kind::Below ||
          std::ranges::any_of(value.lanes, is_pattern)) {
        throw ScriptSyntaxError(fmt::format("{} is a pattern, not an argument", value.text));
      }
    }
    close();
  }

  std::vector<ScriptValue> read_result() {
    std::vector<ScriptValue> patterns;
    std::size_t open_eithers = 0;
    do {
      if (next_keyword(lexer_) == "either") {
        open();
        ++open_eithers;
      } else if (open_eithers > 0 && accept(")")) {
        --open_eithers;
      } else {
        patterns.push_back(read_value());
      }
    } while (open_eithers > 0);
    return patterns;
  }

  ScriptValue read_value() {
    const Token start = lexer_.peek();
    const std::string_view keyword = open();
    ScriptValue value =
        keyword.starts_with("ref.") ? read_reference(keyword) : read_number(keyword);
    value.text = {start.text.data(), close().text.data() + 1};
    return value;
  }

  ScriptValue read_reference(std::string_view keyword) {
    ScriptValue value = {.kind = ScriptValue::Kind::NonNull, .type = Type::Ref};
    const std::string_view operand = at(Token::Kind::Atom) ? lexer_.next().text : "";
    const auto* heap =
        std::ranges::find(kAnyHeaps, keyword.substr(4), [](ir::Heap it) { return name_of(it); });
    if (keyword == "ref.null") {
      value.kind = ScriptValue::Kind::Null;
    } else if (keyword == "ref.host" || (keyword == "ref.extern" && !operand.empty())) {
      value.kind = keyword == "ref.host" ? ScriptValue::Kind::Host : ScriptValue::Kind::Extern;
      value.lanes = {{.bits = parse_integer(operand, 32)}};
    } else if (heap != kAnyHeaps.end()) {
      value.kind = ScriptValue::Kind::Below;
      value.heap = *heap;
    } else if (keyword != "ref.extern" && keyword != "ref.func" && keyword != "ref.exn") {
      throw ScriptSyntaxError(fmt::format("unknown reference '{}'", keyword));
    }
    return value;
  }

  ScriptValue read_number(std::string_view keyword) {
    const bool is_vector = keyword == "v128.const";
    const std::string_view name = is_vector ? atom("a shape") : keyword;
    const auto* shape = std::ranges::find(kShapes, name, &Shape::name);
    if (shape == kShapes.end() || is_vector != (shape->type == Type::V128)) {
      throw ScriptSyntaxError(fmt::format("expected a constant, not '{}'", name));
    }
    ScriptValue value = {.type = shape->type, .lane_width = shape->lane_width};
    value.lanes.resize(is_vector ? 128 / shape->lane_width : 1);
    for (ScriptValue::Lane& lane : value.lanes) {
      const std::string_view text = atom("a number");
      lane = shape->is_float ? parse_float(text, shape->lane_width)
                             : ScriptValue::Lane{.bits = parse_integer(text, shape->lane_width)};
    }
    return value;
  }

  std::string_view form_;
  ScriptLexer lexer_;
  std::size_t depth_;  // in threads
  ScriptCommand command_;
};

ScriptCommand read_command(std::string_view form, std::size_t line, std::size_t depth) {
  try {
    return CommandReader(form, line, depth).read();
  } catch (const ScriptSyntaxError& error) {
    return {.line = line, .text = error.what()};
  }
}

// A quoted module may be a whole one, or only its fields.
std::string as_whole_module(const std::string& text) {
  try {
    if (next_keyword(ScriptLexer(text)) != "module") return "(module " + text + "\n)";
  } catch (const ScriptSyntaxError&) {
    return text;
  }
  return text;
}

}  // namespace

ir::Module ScriptModule::read(const ReadOptions& options) const {
  if (form == Form::Text) return decode_text(source, options);
  if (form == Form::Quote) return decode_text(as_whole_module(source), options);
  if (!source.starts_with(std::string_view("\0asm", 4))) {
    throw ModuleError(ModuleError::Kind::Malformed, "0x0", "a binary module starts with \\00asm");
  }
  return read_module(source, options);
}

std::vector<ScriptCommand> read_script(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<ScriptCommand> commands;
  ScriptLexer lexer(text);
  std::size_t line = 1;
  const char* counted = text.data();
  try {
    if (is_one_of(next_keyword(lexer), kModuleFields)) {
      const ScriptModule module = {.source = std::string(text), .line = 1};
      return {{.kind = Command::Instantiate, .line = 1, .module = module}};
    }
    for (Token token = lexer.next(); token.kind != Token::Kind::End; token = lexer.next()) {
      line += count_lines(std::exchange(counted, token.text.data()), token.text.data());
      if (token.kind != Token::Kind::Open) {
        throw ScriptSyntaxError(fmt::format("expected '(', not '{}'", token.text.substr(0, 40)));
      }
      commands.push_back(read_command(lexer.finish_form(token), line, 0));
    }
  } catch (const ScriptSyntaxError& error) {
    commands.push_back({.line = line, .text = error.what()});
  }
  return commands;
}

}  // namespace smelt::read
