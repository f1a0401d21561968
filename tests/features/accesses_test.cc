// An access that is out of bounds traps, whatever becomes of its value. The cases pair each of
// ops.def's loads and stores with its other operations, and then pick none or few of the result's
// lanes.
#include <fmt/format.h>

#include <cstdlib>
#include <regex>
#include <sstream>

#include "tests/cli/fixture.h"
#include "translator/ir/instructions.h"

namespace smelt {
namespace {

using ir::Type;

struct Form {
  std::string text;  // with its lane, if it has one
  Type type;
  unsigned size;
  bool takes_vector = false;
};

std::vector<Form> forms_of(ir::Op op) {
  std::vector<Form> forms;
  for (const ir::Encoding& row : ir::encodings()) {
    if (row.code != ir::Code::Access || row.op != op) continue;
    const bool has_lane = row.form == ir::Form::Lane;
    const char value = op == ir::Op::Load ? row.signature.back() : row.signature.front();
    forms.push_back({std::string(row.text) + (has_lane ? " 1" : ""), ir::type_of_letter(value),
                     row.size, has_lane});
  }
  return forms;
}

std::string other(Type type) { return fmt::format("(local.get ${})", to_text(type)); }

std::string loaded(const Form& load) {
  return fmt::format("({} (local.get $p) {})", load.text,
                     load.takes_vector ? other(Type::V128) : "");
}

// All zeros at run time. A mask folds into an instruction whose lanes are as wide as its own.
std::string mask(std::string_view shape) {
  return fmt::format("({}.eq (local.get $v128) (local.get $unequal))", shape);
}

std::string_view shape_of(std::string_view text) {
  return text.size() > 5 && text.find('x') < 4 ? text.substr(0, 5) : "i32x4";
}

// A vector in which no bit of `value` is chosen.
std::string hidden(const std::string& value, Type type, std::string_view shape) {
  if (type == Type::V128)
    return fmt::format("(v128.bitselect {} (local.get $v128) {})", value, mask(shape));
  return fmt::format("({}x{}.splat (select {} {} (local.get $never)))", to_text(type),
                     16 / size_of(type), value, other(type));
}

class Cases {
 public:
  explicit Cases(bool every_pair) {
    for (const Form& load : forms_of(ir::Op::Load)) {
      add_choices(load);
      if (!every_pair && load.size != size_of(load.type)) continue;
      for (const ir::Encoding& row : ir::encodings()) {
        if (row.code == ir::Code::Numeric) add_consumer(load, row.op);
      }
    }
    for (const Form& store : forms_of(ir::Op::Store)) add_stores(store);
  }

  [[nodiscard]] std::size_t count() const { return sizes_.size(); }

  [[nodiscard]] std::string module() const {
    return fmt::format(R"((module (memory 1)
      (type $case (func (param i32 i32 i32 i64 f32 f64 v128 v128) (result v128)))
      (table funcref (elem {}))
      (func (export "edge") (result v128) (v128.load (i32.const 65520)))
      (func (export "run") (param i32 i32 i32 i32 i64 f32 f64 v128 v128) (result v128)
        (call_indirect (type $case) (local.get 1) (local.get 2) (local.get 3) (local.get 4)
          (local.get 5) (local.get 6) (local.get 7) (local.get 8) (local.get 0)))
      {}))",
                       names_, functions_);
  }

  // Only an access's last byte is out of bounds, and then all of it.
  [[nodiscard]] std::string script() const {
    std::string text = module();
    for (std::size_t i = 0; i < count(); ++i) {
      for (const unsigned address : {65537 - sizes_[i], 70000U}) {
        text += fmt::format(
            "\n(assert_trap (invoke \"run\" (i32.const {}) (i32.const {}) (i32.const 0) "
            "(i32.const -1) (i64.const -1) (f32.const 1) (f64.const 1) (v128.const i64x2 -1 -1) "
            "(v128.const i64x2 0 0)) \"out of bounds memory access\")",
            i, address);
      }
    }
    return text + "\n(assert_return (invoke \"edge\") (v128.const i64x2 0 0))\n";
  }

 private:
  void add(unsigned size, const std::string& code) {
    names_ += fmt::format(" $f{}", count());
    functions_ += fmt::format(
        "(func $f{} (param $p i32) (param $never i32) (param $i32 i32) (param $i64 i64) "
        "(param $f32 f32) (param $f64 f64) (param $v128 v128) (param $unequal v128) (result v128) "
        "{})\n",
        count(), code);
    sizes_.push_back(size);
  }

  void add_choices(const Form& load) {
    const std::string value = loaded(load);
    add(load.size, fmt::format("(drop {}) (local.get $v128)", value));
    if (load.type != Type::V128) add(load.size, hidden(value, load.type, ""));
    const std::string vector =
        load.type == Type::V128
            ? value
            : fmt::format("({}x{}.splat {})", to_text(load.type), 16 / size_of(load.type), value);
    add(load.size, fmt::format("(select {} (local.get $v128) (local.get $never))", vector));
    if (load.type == Type::I32 || load.type == Type::I64) {
      // The sum is the load itself, once the C compiler has cancelled the rest.
      const std::string sum = fmt::format("({0}.sub ({0}.add {1} {2}) {2})", to_text(load.type),
                                          value, other(load.type));
      const std::string shape = fmt::format("{}x{}", to_text(load.type), 16 / size_of(load.type));
      add(load.size, hidden(fmt::format("({}.splat {})", shape, sum), Type::V128, shape));
    }
    add(load.size, fmt::format("(v128.and {} (v128.const i64x2 -1 0))", vector));
    for (const char* shape : {"i8x16", "i16x8", "i32x4", "i64x2"}) {
      add(load.size, hidden(vector, Type::V128, shape));
      add(load.size, fmt::format("(v128.and {} {})", vector, mask(shape)));
    }
    for (const char* lanes :
         {"0 1 2 3 20 21 22 23 24 25 26 27 28 29 30 31", "0 1 2 3 4 5 6 7 0 1 2 3 4 5 6 7",
          "0 17 2 19 20 5 22 7 8 25 26 27 12 13 30 31",
          "0 16 1 17 2 18 3 19 4 20 5 21 6 22 7 23"}) {
      add(load.size, fmt::format("(i8x16.shuffle {} {} (local.get $v128))", lanes, vector));
    }
  }

  void add_consumer(const Form& load, ir::Op op) {
    const ir::OpInfo& row = info(op);
    for (std::size_t position = 0; position < row.arity(); ++position) {
      if (row.operand(position) != load.type) continue;
      std::string code = fmt::format("({}{}", row.text, has(op, ir::kNamesLane) ? " 0" : "");
      for (std::size_t k = 0; k < row.arity(); ++k)
        code += " " + (k == position ? loaded(load) : other(row.operand(k)));
      add(load.size, hidden(code + ")", row.result(), shape_of(row.text)));
    }
  }

  // What is stored may be, in all or in part, what is there already.
  void add_stores(const Form& store) {
    const auto add_store = [&](const std::string& value) {
      add(store.size, fmt::format("({} (local.get $p) {}) (local.get $v128)", store.text, value));
    };
    add_store(other(store.type));
    const std::string old = fmt::format("({}.load (local.get $p))", to_text(store.type));
    add_store(fmt::format("(select {} {} (local.get $never))", other(store.type), old));
    if (store.type != Type::V128) return;
    add_store("(i64x2.replace_lane 1 (i64x2.splat (local.get $i64)) (i64.const 5))");
    for (const char* shape : {"i8x16", "i32x4"})
      add_store(fmt::format("(v128.bitselect (local.get $v128) {} {})", old, mask(shape)));
  }

  std::string names_, functions_;
  std::vector<unsigned> sizes_;
};

class Accesses : public Cli {
 protected:
  // The lines of assembly that match `masked`, but for those that name constants or the stack.
  Words masked_operands(Words command, const char* masked) const {
    command.insert(command.end(), {"-I" SMELT_SOURCE_DIR "/rt/include",
                                   "-I" SMELT_BINARY_DIR "/share/smelt/third-party", "-O3", "-g0",
                                   "-S", "m.c", "-o", "m.s"});
    const ProcessResult result = run(command);
    EXPECT_TRUE(result.ok()) << result.err;
    const std::regex wanted(masked), harmless("%r[is]p|[[(]sp");
    Words found;
    std::istringstream lines(read("m.s"));
    for (std::string line; std::getline(lines, line);) {
      if (line.find_first_of("{/.") != line.npos && std::regex_search(line, wanted) &&
          !std::regex_search(line, harmless)) {
        found.push_back(line);
      }
    }
    return found;
  }

  void translate(const std::string& text) const {
    write("m.wat", text);
    succeed({"translate", "m.wat", "-o", "m.c"});
  }

  const bool full = std::getenv("SMELT_TEST_FULL") != nullptr;
};

TEST_F(Accesses, TrapUnderEveryConsumer) {
  const Cases cases(full);
  ASSERT_GT(cases.count(), 1000U);
  write("all.wast", cases.script());
  for (const char* compiler : {SMELT_C_COMPILER, "gcc"}) {
    for (const char* level : {"-O0", "-O3"}) {
      EXPECT_THAT(succeed({"wast", "--cc", compiler, level, "all.wast"}),
                  HasSubstr(fmt::format("{} passed, 0 failed", 2 * cases.count() + 1)));
    }
    if (!full) break;
  }
}

#ifdef __x86_64__

constexpr const char* kMaskedOnX86 = R"(\(.*\{%k)";

// This needs no AVX-512 on the machine that runs it.
TEST_F(Accesses, AreNeverMaskedWithAvx512) {
  translate(Cases(full).module());
  EXPECT_THAT(masked_operands({SMELT_C_COMPILER, "-march=x86-64-v4"}, kMaskedOnX86),
              testing::IsEmpty());
}

#if defined(__clang__) && __clang_major__ >= 22
TEST_F(Accesses, WouldBeMaskedIfTheyWereOnlyVolatile) {
  translate(fmt::format(R"((memory 1) (func (export "f") (param $p i32) (param $v128 v128)
      (param $unequal v128) (result v128) {}))",
                        hidden("(v128.load32_splat (local.get $p))", Type::V128, "i32x4")));
  EXPECT_THAT(
      masked_operands({SMELT_C_COMPILER, "-march=x86-64-v4", "-U__OPTIMIZE__"}, kMaskedOnX86),
      Not(testing::IsEmpty()));
}
#endif

#endif

TEST_F(Accesses, AreNeverMaskedWithSveOrRiscvVectors) {
  const char* zig = std::getenv("SMELT_ZIG");
  if (zig == nullptr || !full) GTEST_SKIP() << "other machines' vectors need zig and --full";
  translate(Cases(false).module());
  EXPECT_THAT(masked_operands({zig, "cc", "-target", "aarch64-linux-musl", "-mcpu=neoverse_v2"},
                              R"(\t(ld|st)\w+\t\{ ?z.*\[)"),
              testing::IsEmpty());
  EXPECT_THAT(masked_operands({zig, "cc", "-target", "riscv64-linux-musl", "-mcpu=baseline_rv64+v"},
                              R"(\(.*v0\.t)"),
              testing::IsEmpty());
}

}  // namespace
}  // namespace smelt
