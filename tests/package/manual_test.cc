// smelt generate: the manual page, and the completions as each shell runs them.
#include "tests/cli/fixture.h"

namespace smelt {
namespace {

using Generate = Cli;

TEST_F(Generate, TheManualHasEveryOptionAndNoWarning) {
  if (!find_program("groff")) GTEST_SKIP() << "groff is not installed";
  write("smelt.1", succeed({"generate", "man"}));
  const ProcessResult page = run({"groff", "-man", "-ww", "-Tascii", "-P-cbou", "smelt.1"});
  EXPECT_EQ(page.err, "");
  write("page", page.out);
  const ProcessResult found = shell(R"sh(
    for command in $("$SMELT" --help | sed -nE 's/^  ([a-z0-9]+) .*/\1/p'); do
      sed -n "/^smelt $command\$/,/^[A-Za-z]/p" page >section
      for option in $("$SMELT" $command --help | grep -oE '^ +(-., +)?--[a-z0-9-]+' | tr -d ,); do
        grep -q -e "$option" section && echo "has $command $option" || echo "lacks $command $option"
      done
    done)sh");
  EXPECT_THAT(found.out, HasSubstr("has translate --standalone"));
  EXPECT_THAT(found.out, Not(HasSubstr("lacks")));
}

TEST_F(Generate, BashCompletes) {
  write("completions", succeed({"generate", "bash"}));
  write("home/file", "");
  const auto complete = [this](const std::string& words) {
    return shell("source completions; COMP_WORDS=(smelt " + words +
                 "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _smelt; echo \"${COMPREPLY[*]}\"")
        .out;
  };
  EXPECT_EQ(complete("tr"), "translate\n");
  EXPECT_EQ(complete("translate --stand"), "--standalone\n");
  EXPECT_EQ(complete("run --bounds ''"), "guard explicit\n");
  EXPECT_EQ(complete("run --bounds = e"), "explicit\n");
  EXPECT_EQ(complete("run --disable-pass tab"), "tables\n");
  EXPECT_THAT(complete("build --target ris"), testing::StartsWith("riscv64-linux"));
  EXPECT_EQ(complete("run --dir h"), "home\n");
  EXPECT_EQ(complete("run he"), "hello.wat\n");
  EXPECT_EQ(complete("cache c"), "clear\n");
}

TEST_F(Generate, FishCompletes) {
  if (!find_program("fish")) GTEST_SKIP() << "fish is not installed";
  write("completions", succeed({"generate", "fish"}));
  const auto complete = [this](const std::string& line) {
    return shell("fish --no-config -c 'source completions; complete -C \"smelt " + line +
                 "\"' | cut -f1")
        .out;
  };
  EXPECT_EQ(complete("tra"), "translate\n");
  EXPECT_EQ(complete("translate --stand"), "--standalone\n");
  EXPECT_EQ(complete("run --bounds ex"), "explicit\n");
  EXPECT_EQ(complete("run hel"), "hello.wat\n");
}

// zsh completes only on a terminal, so it is typed at through one.
TEST_F(Generate, ZshCompletes) {
  if (!find_program("zsh")) GTEST_SKIP() << "zsh is not installed";
  write("functions/_smelt", succeed({"generate", "zsh"}));
  write("type.zsh", R"sh(zmodload zsh/zpty
    zpty inner TERM=vt100 zsh -f -i
    zpty -w inner 'fpath=($PWD/functions $fpath); autoload compinit; compinit -u -D'
    zpty -w inner 'smelt() { print -r -- "$*" >>typed }; print re""ady'
    zpty -r inner seen '*ready*'
    zpty -w inner $'smelt tr\t--stand\t.'
    zpty -w inner $'smelt run --bounds=e\thel\t'
    zpty -w inner 'print fin""ished'
    zpty -r inner seen '*finished*')sh");
  ASSERT_TRUE(run({"zsh", "-f", "type.zsh"}).ok());
  EXPECT_EQ(read("typed"), "translate --standalone=.\nrun --bounds=explicit hello.wat\n");
}

TEST_F(Generate, RefusesOtherThings) { fail(2, {"generate", "csh"}, {"bash"}); }

}  // namespace
}  // namespace smelt
