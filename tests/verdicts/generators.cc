#include "tests/verdicts/generators.h"

#include <fmt/format.h>

#include <vector>

#include "support/file.h"
#include "support/process.h"

namespace smelt::verdicts {
namespace {

using differential::Random;

std::string generate(std::vector<std::string> command, int noise_size, Random& random,
                     const fs::path& scratch) {
  std::string noise(noise_size, '\0');
  for (char& byte : noise) byte = static_cast<char>(random.bits());
  write_file(scratch / "noise", noise);
  command.insert(command.end(), {scratch / "noise", "-o", scratch / "generated.wasm"});
  if (!run_process(command, {.environment = {"BINARYEN_CORES=1"}}).ok()) return "";
  return read_file(scratch / "generated.wasm");
}

}  // namespace

// No judge has both GC and wide arithmetic or custom page sizes.
std::string from_smith(Random& random, const fs::path& scratch) {
  std::vector<std::string> command = {"wasm-tools", "smith"};
  const auto set = [&](std::string_view name, auto value) {
    command.push_back(fmt::format("--{}={}", name, value));
  };
  const bool uses_gc = random.one_in(2);
  set("gc-enabled", uses_gc);
  set("wide-arithmetic-enabled", !uses_gc && random.one_in(6));
  set("custom-page-sizes-enabled", !uses_gc && random.one_in(6));
  set("shared-everything-threads-enabled", false);
  for (const char* feature : {"simd", "relaxed-simd", "memory64", "threads"})
    set(fmt::format("{}-enabled", feature), random.one_in(2));
  for (const char* feature : {"exceptions", "tail-call", "extended-const"})
    set(fmt::format("{}-enabled", feature), true);
  for (const char* items : {"funcs", "memories", "tables", "globals", "tags", "data-segments",
                            "element-segments", "elements", "imports", "exports"}) {
    set(fmt::format("min-{}", items), random.one_in(4) && items[0] != 'f' ? 0 : 1);
    set(fmt::format("max-{}", items), 3);
  }
  set("min-types", 3);
  set("max-types", 6);
  set("max-instructions", 20);
  set("max-memory64-bytes", 1 << 30);
  if (random.one_in(2))
    set("allowed-instructions", "reference,aggregate,parametric,variable,table,control");
  return generate(command, 2000, random, scratch);
}

std::string from_binaryen(Random& random, const fs::path& scratch) {
  std::vector<std::string> command = {"wasm-opt", "-ttf", "--quiet", "--mvp-features"};
  for (const char* feature : {"sign-ext", "mutable-globals", "nontrapping-float-to-int",
                              "bulk-memory", "reference-types", "exception-handling"}) {
    command.push_back(fmt::format("--enable-{}", feature));
  }
  for (const char* feature :
       {"simd", "threads", "tail-call", "multivalue", "memory64", "multimemory", "gc"}) {
    if (random.one_in(2)) command.push_back(fmt::format("--enable-{}", feature));
  }
  return generate(command, random.between(200, 700), random, scratch);
}

}  // namespace smelt::verdicts
