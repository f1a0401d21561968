// How often a compiler is asked about itself, with scripts that stand in for cross-compilers.
#include <algorithm>

#include "support/text.h"
#include "targets/compiler.h"
#include "tests/cli/fixture.h"

namespace smelt {
namespace {

using targets::Family;

class Probe : public Cli {
 protected:
  // Writes a compiler for ARM, and returns the family that it is taken for.
  Family family_of(const std::string& name, Family real) const {
    std::string macros = real == Family::Clang ? "__GNUC__ __clang__ " : "__GNUC__ ";
    macros += std::string(machine_.target->architecture_macros()) + ' ';
    macros += machine_.target->system_macros();
    std::string body = "echo \"$*\" >>" + join_words(Words{path("log")}) + '\n';
    if (real == Family::Gcc) body += "case \"$*\" in *--target=*) exit 1;; esac\n";
    for (std::string macro : split_words(macros)) {
      std::ranges::replace(macro, '=', ' ');
      if (!macro.starts_with('!')) body += "echo '#define " + macro + "'\n";
    }
    write("log", "");
    write_script(name, body);
    return targets::Compiler({path(name)}, /*verbose=*/false, machine_).family();
  }

  [[nodiscard]] Words questions() const {
    const std::string log = read("log");
    const std::vector<std::string_view> lines = split(trim(log), '\n');
    return {lines.begin(), lines.end()};
  }

 private:
  targets::Machine machine_ = targets::find_machine("arm-linux-musleabihf");
};

TEST_F(Probe, ACompilerThatIsWhatItsNameSaysIsAskedOnce) {
  EXPECT_EQ(family_of("clang-19", Family::Clang), Family::Clang);
  EXPECT_THAT(questions(), testing::ElementsAre(HasSubstr("--target=")));
  EXPECT_EQ(family_of("arm-linux-gcc", Family::Gcc), Family::Gcc);
  EXPECT_THAT(questions(), testing::ElementsAre(Not(HasSubstr("--target="))));
}

TEST_F(Probe, AMisleadingNameStillGetsTheRightFlags) {
  EXPECT_EQ(family_of("gcc", Family::Clang), Family::Clang);
  EXPECT_THAT(questions().back(), HasSubstr("--target="));
  EXPECT_EQ(family_of("cc", Family::Gcc), Family::Gcc);
  EXPECT_THAT(questions().back(), Not(HasSubstr("--target=")));
}

}  // namespace
}  // namespace smelt
