// Hosts that need a compiler of their own: other languages and flags, mistakes that must not
// compile, and stress.c under the sanitizers.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/file.h"
#include "support/process.h"
#include "support/temp_dir.h"

namespace smelt {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

const fs::path kSource = SMELT_SOURCE_DIR;
const fs::path kRuntime = SMELT_BINARY_DIR "/share/smelt";
const fs::path kGenerated = SMELT_BINARY_DIR "/tests/embedding";

void add_sources(Words& command, const char* directory) {
  for (const fs::path& file : fs::directory_iterator(kRuntime / directory)) {
    if (file.extension() == ".c") command.push_back(file);
  }
}

class Hosts : public testing::Test {
 protected:
  ProcessResult compile(Words command) {
    command.insert(command.end(), {"-I", kRuntime / "rt/include", "-I", kRuntime / "wasi/include",
                                   "-I", kGenerated, "-I", kRuntime});
    return run_process(command, {.directory = work.path()});
  }

  void stress_under(const std::string& sanitizers) {
    Words command = {SMELT_TEST_CC,
                     "-O1",
                     "-g",
                     "-fsanitize=" + sanitizers,
                     "-fno-sanitize-recover=all",
                     "-pthread",
                     "-o",
                     "stress",
                     kSource / "tests/embedding/stress.c",
                     kGenerated / "counter.c",
                     kGenerated / "plugin.c"};
    add_sources(command, "rt");
    add_sources(command, "wasi");
    const ProcessResult built = compile(command);
    ASSERT_TRUE(built.ok()) << built.err;
    expect_clean_run(work / "stress");
  }

  static void expect_clean_run(const fs::path& program) {
    const ProcessResult result = run_process({program}, {.timeout = Seconds(600)});
    EXPECT_TRUE(result.ok()) << result.ending();
    EXPECT_EQ(result.out, "done\n");
    EXPECT_EQ(result.err, "");
  }

  TempDir work;
};

TEST_F(Hosts, ManyInstancesOnManyThreads) { expect_clean_run(kGenerated / "embedding_stress"); }

TEST_F(Hosts, ManyInstancesHaveNoRace) { stress_under("thread"); }

TEST_F(Hosts, ManyInstancesLeakNothing) { stress_under("address"); }

struct Compilers {
  const char* c;
  const char* cxx;
};

class Headers : public Hosts, public testing::WithParamInterface<Compilers> {
 protected:
  void SetUp() override {
    if (!find_program(GetParam().cxx)) GTEST_SKIP() << GetParam().cxx << " is not installed";
  }

  // The compiler's complaints, if it fails.
  std::string errors(const std::string& name, const std::string& code, Words flags) {
    write_file(work / name, "#include \"counter.h\"\n#include \"plugin.h\"\n" + code + "\n");
    flags.insert(flags.begin(),
                 {name.ends_with(".c") ? GetParam().c : GetParam().cxx, "-fsyntax-only", name});
    const ProcessResult result = compile(flags);
    return result.ok() ? "" : result.ending() + result.err;
  }
};

TEST_P(Headers, CompileWithoutWarningsInEveryDialect) {
  const auto strict = [](const char* standard, const char* more = "-pedantic") {
    return Words{standard, "-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Werror", more};
  };
  EXPECT_EQ(errors("host.c", "", strict("-std=c99")), "");
  EXPECT_EQ(errors("host.cc", "", strict("-std=c++11")), "");
  const std::string host = R"(#include <smelt/wasi_cxx.h>
    int main() {
      counter_Imports imports;
      imports.import_host_ask = [](counter_Handle self, uint32_t at) {
        return self.get_memory().read<uint32_t>(at);
      };
      return counter_Instance::create(imports)->call_add(1, 2).status();
    })";
  EXPECT_EQ(errors("host.cc", host, strict("-std=c++17", "-fno-exceptions")), "");
}

// An entry is written in assembly, or not, depending on the flags.
TEST_P(Headers, CallsAndTrapsWorkUnderAnyFlags) {
  write_file(work / "host.c", R"(#include "counter.h"
    static uint32_t ask(void* context, uint32_t value) { return value; }
    int main(int argc, char** argv) {
      counter_instance* counter;
      if (counter_create(&(counter_imports){.import_host_ask = ask}, 0, &counter)) return 1;
      uint32_t a = argc, b = a * 3, c = a * 5, d = a * 7, sum = 0;
      for (int i = 0; i < 4; ++i, a += sum, b ^= a, c += b, d -= c) {
        if (counter_call_add(counter, 65536, a, &sum) != SMELT_TRAP_MEMORY_BOUNDS) return 2;
        if (counter_call_recurse(counter) != SMELT_TRAP_STACK_EXHAUSTED) return 3;
        if (counter_call_add(counter, 4, a + b + c + d, &sum) != SMELT_OK) return 4;
      }
      return __builtin_printf("%u", sum) < 0;
    })");
  Words runtime = {GetParam().c, "-c", "host.c", "-O2"};
  add_sources(runtime, "rt");
  ASSERT_TRUE(compile(runtime).ok());
  const Words variants[] = {
      {"-O0"},
      {"-O3", "-fno-omit-frame-pointer", "-fstack-protector-all"},
      {"-Os", "-fPIC", "-fno-plt"},
#ifdef __x86_64__
      {"-O2", "-masm=intel"},
      {"-O2", "-fcf-protection"},
#endif
  };
  for (Words command : variants) {
    SCOPED_TRACE(command.back());
    command.insert(command.begin(),
                   {GetParam().c, "-pthread", "-o", "host", kGenerated / "counter.c"});
    for (const fs::path& file : fs::directory_iterator(work.path())) {
      if (file.extension() == ".o") command.push_back(file);
    }
    const ProcessResult built = compile(command);
    ASSERT_TRUE(built.ok()) << built.err;
    EXPECT_EQ(run_process({work / "host"}).out, "679");
  }
}

TEST_P(Headers, LinkTimeOptimisationKeepsTheHostsVariables) {
  write_file(work / "host.c", R"(#include "counter.h"
    static uint32_t ask(void* context, uint32_t value) { return value; }
    int main(int argc, char** argv) {
      counter_instance* counter;
      if (counter_create(&(counter_imports){.import_host_ask = ask}, 0, &counter)) return 1;
      volatile double given = argc;
      double kept = given * 1.5;
      uint32_t byte;
      if (counter_call_scale(counter, 8, 65536, &byte) == SMELT_OK) return 2;
      return __builtin_printf("%g", kept + given) < 0;
    })");
  Words command = {GetParam().c, "-O2",  "-flto",  "-pthread",
                   "-o",         "host", "host.c", kGenerated / "counter.c"};
  if (std::string_view(GetParam().c).ends_with("clang")) command.emplace_back("-fuse-ld=lld");
  add_sources(command, "rt");
  const ProcessResult built = compile(command);
  ASSERT_TRUE(built.ok()) << built.err;
  EXPECT_EQ(run_process({work / "host"}).out, "2.5");
}

TEST_P(Headers, AMistypedImportDoesNotCompile) {
  EXPECT_THAT(errors("host.c", R"(uint32_t ask(void* context, uint64_t value);
                                  counter_imports imports = {.import_host_ask = ask};)",
                     {}),
              HasSubstr("incompatible"));
  EXPECT_THAT(errors("host.cc", R"(uint32_t ask(counter_Handle, uint64_t value);
                                   counter_Imports imports = {ask};)",
                     {"-std=c++17"}),
              HasSubstr("does not have the import's type"));
}

TEST_P(Headers, OnlyAModuleThatPollsOffersInterruption) {
  EXPECT_THAT(errors("host.cc", "void stop(counter_Handle h) { h.interrupt(); }", {"-std=c++17"}),
              HasSubstr("interrupt"));
}

INSTANTIATE_TEST_SUITE_P(With, Headers,
                         testing::Values(Compilers{SMELT_TEST_CC, SMELT_TEST_CXX},
                                         Compilers{"gcc", "g++"}),
                         [](const auto& test) { return test.index == 0 ? "Default" : "Gcc"; });

}  // namespace
}  // namespace smelt
