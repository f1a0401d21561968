// Dependencies point one way, between folders and between files. Small trees that break each rule
// show that a breach is found.
#include <gmock/gmock.h>

#include <regex>

#include "support/process.h"
#include "support/temp_dir.h"
#include "support/text.h"
#include "tests/layout/rules.h"

namespace smelt::layout {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

// The object of rt/core/trap.c is BUILD/rt/CMakeFiles/TARGET.dir/core/trap.c.o.
std::map<std::string, fs::path> runtime_objects() {
  constexpr std::string_view kTargetEnd = ".dir/";
  std::map<std::string, fs::path> objects;
  const std::string list = read_file(SMELT_RUNTIME_OBJECTS);
  for (const std::string_view line : split(trim(list), '\n')) {
    const fs::path object = fs::path(line).lexically_normal();
    std::string source = object.lexically_relative(SMELT_BINARY_DIR).replace_extension();
    const std::size_t start = source.find("CMakeFiles/");
    source.erase(start, source.find(kTargetEnd, start) + kTargetEnd.size() - start);
    objects[source] = object;
  }
  return objects;
}

TEST(Layout, FoldersIncludeOnlyWhatIsBelowThem) {
  const Uses includes = read_includes(SMELT_SOURCE_DIR);
  ASSERT_THAT(includes.at("rt/core/memory.c"), Contains("rt/platform/pages.h"));
  EXPECT_THAT(wrong_arrows(includes), IsEmpty());
}

TEST(Layout, NoFilesUseEachOtherInACircle) {
  Uses uses = read_calls(runtime_objects());
  ASSERT_THAT(uses.at("rt/core/table.c"), Contains("rt/core/trap.c"));
  for (auto& [file, included] : read_includes(SMELT_SOURCE_DIR)) uses[file].merge(included);
  EXPECT_THAT(cycles(uses), IsEmpty());
}

TEST(Layout, OnlyPlatformFilesAskForASystem) {
  const std::regex asks(
      R"(#\s*(if|elif).*(__linux|__APPLE|_WIN|BSD__|__GLIBC|__ANDROID|__unix|SMELT_POSIX|SMELT_WINDOWS))");
  std::vector<std::string> asking;
  for (const auto& entry : read_includes(SMELT_SOURCE_DIR)) {
    const std::string& file = entry.first;
    const bool is_runtime = file.starts_with("rt/") || file.starts_with("wasi/");
    if (is_runtime && file.find("/platform/") == std::string::npos &&
        std::regex_search(read_file(fs::path(SMELT_SOURCE_DIR) / file), asks)) {
      asking.push_back(file);
    }
  }
  EXPECT_THAT(asking, ElementsAre("rt/include/smelt/platform.h", "rt/include/smelt/threading.h",
                                  "wasi/system.h"));
}

class Breach : public testing::Test {
 protected:
  void write(const fs::path& name, std::string_view text) const {
    make_directories(root_ / name.parent_path());
    write_file(root_ / name, text);
  }

  [[nodiscard]] fs::path compile(const std::string& name, std::string_view text) const {
    write(name, text);
    const fs::path object = root_ / (name + ".o");
    EXPECT_TRUE(run_process({SMELT_C_COMPILER, "-c", root_ / name, "-o", object}).ok());
    return object;
  }

  [[nodiscard]] Uses includes() const { return read_includes(root_.path()); }

 private:
  TempDir root_;
};

TEST_F(Breach, AnArrowThatPointsUpOrSideways) {
  for (const char* name : {"cli/a.h", "rt/core/a.h", "translator/passes/a.h"}) write(name, "");
  write("cli/b.cc", "#include \"translator/passes/a.h\"\n");
  write("targets/b.cc", "#include \"cli/a.h\"\n");
  write("translator/emit/b.cc", "#include \"../passes/a.h\"\n");
  write("wasi/b.c", "#include \"rt/core/a.h\"\n");
  EXPECT_THAT(wrong_arrows(includes()),
              ElementsAre("targets/b.cc may not include cli/a.h",
                          "translator/emit/b.cc may not include translator/passes/a.h",
                          "wasi/b.c may not include rt/core/a.h"));
}

TEST_F(Breach, WabtOutsideTheReaderOfText) {
  write("translator/read/text_names.cc", "#include <wabt/ir.h>\n");
  write("translator/read/binary.cc", "#include <wabt/ir.h>\n");
  EXPECT_THAT(wrong_arrows(includes()),
              ElementsAre("translator/read/binary.cc may not include wabt/ir.h"));
}

TEST_F(Breach, AFolderWithNoRow) {
  write("extras/a.cc", "");
  EXPECT_THAT(wrong_arrows(includes()), ElementsAre(testing::StartsWith("extras/a.cc is in no")));
}

TEST_F(Breach, ACycleOfIncludes) {
  write("cli/a.h", "");
  write("cli/b.h", "");
  write("cli/c.h", "#include \"cli/a.h\"\n");
  write("cli/a.cc", "#include \"cli/a.h\"\n#include \"b.h\"\n");
  write("cli/b.cc", "auto text = R\"c(\n#include \"cli/c.h\"\n)c\";\n");
  EXPECT_THAT(cycles(includes()), IsEmpty());
  write("cli/b.cc", "auto text = R\"()\";\n#include \"cli/c.h\"\n");
  EXPECT_THAT(cycles(includes()), ElementsAre("cli/a -> cli/b -> cli/c -> cli/a"));
}

TEST_F(Breach, ACycleOfCalls) {
  const Uses calls = read_calls(
      {{"a.c", compile("a.c", "int count = 1; int b(void); int a(void) { return b(); }")},
       {"b.c", compile("b.c", "extern int count; int b(void) { return count; }")}});
  EXPECT_THAT(cycles(calls), ElementsAre("a -> b -> a"));
}

}  // namespace
}  // namespace smelt::layout
