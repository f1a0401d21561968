// The programs in hosts/ are written against stock wasm2c. Each has to build with the same command
// on smelt, but for the runtime's directory, and print the same.
#include <csignal>

#include "support/text.h"
#include "targets/flags.h"
#include "tests/cli/fixture.h"
#include "tests/wasm2c/stock.h"

namespace smelt {
namespace {

using targets::append;

const fs::path hosts = SMELT_SOURCE_DIR "/tests/wasm2c/hosts";

struct Build {
  fs::path host;
  Words modules;
  Words features;  // for wat2wasm and wasm2c
  Words options;   // for wasm2c
  Words smelt_options;
  Words flags = {"-O1"};
  std::string compiler = SMELT_C_COMPILER;
};

class Hosts : public Cli {
 protected:
  void SetUp() override {
    const std::optional<Stock> found = find_stock();
    if (!found) GTEST_SKIP() << kNoStock;
    stock_ = *found;
    runtime_ = trim(succeed({"wasm2c", "--runtime-dir"}));
  }

  std::string must(const Words& command) const {
    const ProcessResult result = run(command);
    EXPECT_TRUE(result.ok()) << join_words(command) << ' ' << result.ending() << '\n' << result.err;
    return result.out;
  }

  // Writes the modules' C into `directory`, and returns the command that builds `directory`/host.
  Words prepare(const Build& build, const std::string& directory, const Words& wasm2c,
                const fs::path& runtime) const {
    make_directories(path(directory));
    for (const std::string& module : build.modules) {
      Words assemble = {stock_.wat2wasm, hosts / (module + ".wat"), "-o", module + ".wasm"};
      append(assemble, build.features);
      must(assemble);
      Words translate = wasm2c;
      append(translate, {module + ".wasm", "-o", directory + "/" + module + ".c"});
      append(translate, features_for(wasm2c, build.features));
      append(translate, build.options);
      must(translate);
    }
    Words command = {build.compiler, "-o", directory + "/host", "-I" + directory,
                     hosts / build.host};
    append(command, build.flags);
    for (const fs::path& file : fs::directory_iterator(path(directory))) {
      if (file.extension() == ".c") command.push_back(file);
    }
    for (const char* file : {"wasm-rt-impl.c", "wasm-rt-mem-impl.c", "wasm-rt-exceptions-impl.c"}) {
      command.push_back(runtime / file);
    }
    append(command, {"-I" + runtime.native(), "-pthread", "-lm"});
    return command;
  }

  Words prepare_smelt(const Build& build) const {
    Words wasm2c = {SMELT_EXECUTABLE, "wasm2c"};
    append(wasm2c, build.smelt_options);
    return prepare(build, "smelt", wasm2c, runtime_);
  }

  // Expects the same output from both, with each of the parts in it.
  void compare(const Build& build, const Words& parts) const {
    Words stock = prepare(build, "stock", {stock_.wasm2c}, stock_.runtime);
    append(stock, {"-idirafter", stock_.include, "-idirafter",
                   runtime_.parent_path() / "third-party", "-fno-optimize-sibling-calls"});
    must(stock);
    Words smelt = prepare_smelt(build);
    append(smelt, {"-Wall", "-Wextra", "-Wno-unused-parameter", "-Wno-missing-field-initializers",
                   "-Werror"});
    must(smelt);
    if (HasFailure()) return;
    const std::string output = must({"smelt/host"});
    EXPECT_EQ(output, must({"stock/host"}));
    for (const std::string& part : parts) EXPECT_THAT(output, HasSubstr(part));
  }

  [[nodiscard]] const Stock& stock() const { return stock_; }
  [[nodiscard]] const fs::path& runtime() const { return runtime_; }

 private:
  // Newer versions of stock have dropped the flags for what is now their default.
  Words features_for(const Words& wasm2c, Words features) const {
    if (wasm2c.size() > 1 || features.empty()) return features;
    const std::string help = must({wasm2c[0], "--help"});
    std::erase_if(features, [&](const std::string& flag) { return help.find(flag) == help.npos; });
    return features;
  }

  Stock stock_;
  fs::path runtime_;
};

const Words calls_output = {"w2c_calls_add(&calls, 40, 2): 42\n",
                            "w2c_calls_forever(&calls, 0): trap 10, Call stack exhausted\n",
                            "w2c_calls_guarded(&calls, 0): 0\n", "*w2c_calls_steps(&calls): 6\n"};

const Words linked_output = {"5 of 6 pages of 65536, 327680 bytes",
                             "w2c_store_call(store, 2, 1): 101\n",
                             "w2c_store_call(&store, 3, 1): 43\n"};

TEST_F(Hosts, CallsAndTraps) { compare({.host = "calls.c", .modules = {"calls"}}, calls_output); }

TEST_F(Hosts, TwoModules) {
  compare({.host = "linked.c", .modules = {"store", "user"}, .flags = {"-O2"}}, linked_output);
}

TEST_F(Hosts, SplitOutputWithGcc) {
  const std::optional<fs::path> gcc = find_program("gcc");
  if (!gcc) GTEST_SKIP() << "gcc is not installed";
  compare({.host = "linked.c",
           .modules = {"store", "user"},
           .options = {"--num-outputs=3", "--no-debug-names"},
           .flags = {"-O2"},
           .compiler = *gcc},
          linked_output);
}

TEST_F(Hosts, WhatTheHostAllocates) {
  compare({.host = "provided.c", .modules = {"user"}, .flags = {"-O0"}},
          {"w2c_user_call(&user, 3, 1): 8\n", "store.memory.pages: 8\n"});
}

TEST_F(Hosts, MemoriesThatMove) {
  compare({.host = "provided.c",
           .modules = {"user"},
           .smelt_options = {"--bounds=explicit"},
           .flags = {"-O0", "-DWASM_RT_USE_MMAP=0"}},
          {"store.memory.pages: 8\n"});
}

TEST_F(Hosts, MappedMemoriesStayInPlaceWithExplicitBounds) {
  for (const Words& flags : {Words{}, Words{"-DWASM_RT_SKIP_SIGNAL_RECOVERY=1"},
                             Words{"-DWASM_RT_USE_MMAP=1", "-DWASM_RT_MEMCHECK_BOUNDS_CHECK=1"}}) {
    SCOPED_TRACE(join_words(flags));
    compare({.host = "growing.c",
             .modules = {"growing"},
             .smelt_options = {"--bounds=explicit"},
             .flags = flags},
            {"== guest_data: 1\n", "== own_data: 1\n", "kLast): 42\n"});
  }
}

TEST_F(Hosts, OnlyMappedMemoriesReserveAddressSpace) {
  Words command = prepare_smelt({.host = "provided.c",
                                 .modules = {"user"},
                                 .smelt_options = {"--bounds=explicit"},
                                 .flags = {"-DWASM_RT_SKIP_SIGNAL_RECOVERY=1"}});
  const std::string limited = "ulimit -v 1000000; smelt/host";
  must(command);
  EXPECT_THAT(shell(limited).err, HasSubstr("WASM_RT_USE_MMAP=0 lets it move"));
  command.emplace_back("-DWASM_RT_USE_MMAP=0");
  must(command);
  EXPECT_TRUE(shell(limited).ok());
}

TEST_F(Hosts, AHostMayMapAMemoryAndHandleItsFaults) {
  compare({.host = "mapped.c", .modules = {"mapped"}}, {"memory.pages: 3\n", "196608): trap"});
  compare(
      {.host = "mapped.c", .modules = {"mapped"}, .flags = {"-DWASM_RT_SKIP_SIGNAL_RECOVERY=1"}},
      {"memory.pages: 3\n", "196608): trap"});
}

TEST_F(Hosts, Exceptions) {
  compare(
      {.host = "exceptions.c",
       .modules = {"thrower", "catcher"},
       .features = {"--enable-exceptions"}},
      {"oops 1, 24 bytes: 77 0.5 9\n", ": 1234\n", "oops 1, 24 bytes: 55 1.5 3\n", "1 hello\n"});
}

TEST_F(Hosts, AnExceptionAfterAnImportHasJumpedOut) {
  compare({.host = "leaver.c", .modules = {"leaver"}, .features = {"--enable-exceptions"}},
          {"left\nUncaught exception\n"});
}

TEST_F(Hosts, Threads) {
  compare({.host = "threads.c",
           .modules = {"worker"},
           .features = {"--enable-threads", "--enable-memory64", "--enable-multi-memory"}},
          {"traps[3]: 8000\n", "env.shared.data[1]: 4000\n", "env.shared.size: 2752512\n"});
}

TEST_F(Hosts, Vectors) {
  compare({.host = "vectors.c", .modules = {"vectors"}, .flags = {"-O0"}}, {"9 36 18\n"});
}

TEST_F(Hosts, HandlersOfItsOwn) {
  compare({.host = "handlers.c",
           .modules = {"handlers"},
           .flags = {"-DWASM_RT_TRAP_HANDLER=on_trap", "-D_GNU_SOURCE",
                     "-DWASM_RT_GROW_FAILED_HANDLER=on_failed_growth"}},
          {"handled: Integer divide by zero\n", "3\ngrowth failed\n-1\n1\n"});
}

TEST_F(Hosts, HeadersSuitOldCAndCxx) {
  prepare_smelt({.host = "calls.c", .modules = {"calls"}});
  const Words common = {"-fsyntax-only", "-Wall", "-Werror", "-Ismelt", "-I" + runtime().native()};
  for (Words command : {Words{SMELT_CXX_COMPILER, "-xc++", "-std=c++11", hosts / "calls.c"},
                        Words{SMELT_C_COMPILER, "-xc", "-std=c99", "-pedantic", "smelt/calls.h"},
                        Words{SMELT_C_COMPILER, "-std=c11", "smelt/calls.c",
                              runtime() / "wasm-rt-impl.c", runtime() / "wasm-rt-mem-impl.c"}}) {
    append(command, common);
    must(command);
  }
}

TEST_F(Hosts, WhatCannotWorkDoesNotCompile) {
  prepare_smelt({.host = "calls.c", .modules = {"calls"}});
  const auto errors = [&](Words words) {
    words.insert(words.begin(), {SMELT_C_COMPILER, "-fsyntax-only", "-Ismelt"});
    const ProcessResult result = run(words);
    EXPECT_FALSE(result.ok());
    return result.err;
  };
  EXPECT_THAT(errors({hosts / "calls.c", "-idirafter", stock().include, "-I", stock().runtime}),
              HasSubstr("this wasm-rt.h is not smelt's"));
  EXPECT_THAT(errors({"smelt/calls.c", "-I", runtime(), "-DWASM_RT_MEMCHECK_BOUNDS_CHECK=1"}),
              HasSubstr("translate with --bounds=explicit"));
}

TEST_F(Hosts, MistakesEndWithAMessage) {
  must(prepare_smelt({.host = "mistakes.c",
                      .modules = {"user", "thrower"},
                      .features = {"--enable-exceptions"},
                      .flags = {"-O0"}}));
  const std::pair<const char*, const char*> cases[] = {
      {"unallocated", R"(import "store" "memory" comes neither from a wasm_rt_allocate_ function)"},
      {"replaced", R"(the host has changed the `data` of import "store" "memory")"},
      {"small", R"(wasm2c_user_instantiate: incompatible import type for "store" "memory")"},
      {"unprotected", "a trap with no wasm_rt_impl_try to return to: Invalid call_indirect"},
      {"payload", "the host cannot read a payload with an exnref"},
  };
  for (const auto& [mistake, message] : cases) {
    const ProcessResult result = run({"smelt/host", mistake});
    EXPECT_EQ(result.signal, SIGABRT) << mistake;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
  EXPECT_TRUE(run({"smelt/host", "none"}).ok());
}

}  // namespace
}  // namespace smelt
