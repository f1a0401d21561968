// Stands in for the WASI layer, and passes each call to server.c under Wine. So the tests of files
// and of confinement run on the Windows code as they are.
#include <gtest/gtest.h>
#include <smelt/rt.h>
#include <sys/stat.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <stdexcept>

#include "support/file.h"
#include "support/process.h"
#include "support/temp_dir.h"
#include "tests/wasi/wine/protocol.h"

namespace smelt {
namespace {

constexpr const char* kNoLinks =
    "Wine shows no symbolic links, and a guest on Windows can make none";

// Tests whose names have one of these, and why they cannot pass.
constexpr std::pair<const char*, const char*> kExceptions[] = {
    {"/Kernel", "Windows has only the walk"},
    {"AgreeOnRandomCalls", "Windows has only the walk"},
    {"ACallNeedsLittleStack", "the calls run on another process's stack"},
    {"ADirectorySwappedForALink",
     "Wine follows this machine's links after it has been asked not to"},
    {"SetsAndReportsTimes", "Wine reads each file that it opens, which moves its time of access"},
    {"MakesMovesAndRemovesNames", kNoLinks},
    {"AFinalLinkIsNotFollowedOut", kNoLinks},
    {"TheGuestsOwnLinksLeadNowhere", kNoLinks},
    {"LinksThatStayInsideWork", kNoLinks},
    {"RefusesLoopsAndMalformedPaths", kNoLinks},
};

bool has_tools() { return environment_variable("SMELT_ZIG") && find_program("wine"); }

class Exceptions : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& test) override {
    if (!has_tools()) GTEST_SKIP() << "the Windows layer needs zig and wine";
    for (const auto& [part, reason] : kExceptions) {
      if (std::strstr(test.name(), part) != nullptr) GTEST_SKIP() << "under Wine: " << reason;
    }
  }
};

const bool is_listening =
    (testing::UnitTest::GetInstance()->listeners().Append(new Exceptions), true);

class Server {
 public:
  Server() {
    write_file(work_ / "empty.wat", "(module)");
    must({SMELT_EXECUTABLE, "build", "--target=x86_64-windows", "--lib=static", "empty.wat"});
    must({environment_variable("SMELT_ZIG").value_or(""), "cc", "-target", "x86_64-windows-gnu",
          "-O1", "-I.", "-I" SMELT_SOURCE_DIR, SMELT_SOURCE_DIR "/tests/wasi/wine/server.c",
          "libempty.a", "-lws2_32", "-lntdll", "-o", "server.exe"});
    mkfifo((work_ / "answers").c_str(), 0600);
    const std::string command = "cd '" + work_.path().native() +
                                "' && LC_ALL=C.UTF-8 WINEDEBUG=-all exec wine server.exe >answers";
    requests_.reset(
        popen(command.c_str(), "w"));  // NOLINT(bugprone-command-processor,cert-env33-c)
    answers_.reset(std::fopen((work_ / "answers").c_str(), "r"));
  }

  std::uint64_t call(const wine_request& request, std::uint8_t* memory) const {
    std::uint64_t result = 0;
    if (std::fwrite(&request, sizeof request, 1, requests_.get()) != 1 ||
        std::fwrite(memory, WINE_MEMORY_SIZE, 1, requests_.get()) != 1 ||
        std::fflush(requests_.get()) != 0 ||
        std::fread(&result, sizeof result, 1, answers_.get()) != 1 ||
        std::fread(memory, WINE_MEMORY_SIZE, 1, answers_.get()) != 1) {
      throw std::runtime_error(std::string("the server under Wine ended in ") + request.function);
    }
    return result;
  }

 private:
  void must(const std::vector<std::string>& command) const {
    const ProcessResult result = run_process(
        command, {.environment = {"XDG_CACHE_HOME=" SMELT_BINARY_DIR "/tests/cache",
                                  "ZIG_GLOBAL_CACHE_DIR=" SMELT_BINARY_DIR "/tests/zig-cache"},
                  .directory = work_.path()});
    if (!result.ok()) throw std::runtime_error(result.err);
  }

  TempDir work_;
  std::unique_ptr<FILE, int (*)(FILE*)> answers_{nullptr, std::fclose};
  std::unique_ptr<FILE, int (*)(FILE*)> requests_{nullptr, pclose};
};

std::map<std::uint64_t, std::uint8_t*> memories;  // by context

std::uint64_t call(const char* function, wine_request request) {
  if (!has_tools()) return 0;
  static const Server server;
  static std::array<std::uint8_t, WINE_MEMORY_SIZE> unused;
  std::snprintf(request.function, sizeof request.function, "%s", function);
  return server.call(
      request, memories.contains(request.context) ? memories[request.context] : unused.data());
}

}  // namespace

// Every integer has a slot of 64 bits in this convention too, so one type serves for all calls.
extern "C" {
using Slot = std::uint64_t;

Slot smelt_wasi_create() { return call("create", {}); }

void smelt_wasi_set_memory(Slot wasi, const smelt_memory* memory) { memories[wasi] = memory->base; }

void smelt_wasi_destroy(Slot wasi) {
  memories.erase(wasi);
  call("destroy", {.context = wasi});
}

Slot smelt_wasi_add_directory(Slot wasi, const char* host_path, const char* /*guest*/, int access) {
  wine_request request = {.context = wasi, .arguments = {static_cast<Slot>(access)}};
  std::snprintf(request.text, sizeof request.text, "Z:%s", host_path);
  return call("add_directory", request);
}

#define FORWARD(name)                                                                       \
  Slot smelt_wasi_##name(Slot wasi, Slot a, Slot b, Slot c, Slot d, Slot e, Slot f, Slot g, \
                         Slot h, Slot i) {                                                  \
    return call(#name, {.context = wasi, .arguments = {a, b, c, d, e, f, g, h, i}});        \
  }
FORWARD(limit_descriptors)
FORWARD(use_portable_resolver)
#define SMELT_WASI_BOTH(name, signature, function, parameters) FORWARD(function)
#define SMELT_WASI_IMPORT(module, name, signature, function, parameters) FORWARD(function)
#include "wasi/functions.def"
}

}  // namespace smelt
