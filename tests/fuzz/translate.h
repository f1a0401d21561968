// What the fuzzer does with one input. The check of its corpus does the same.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "translator/translator.h"

namespace smelt::fuzz {

// An input whose length is a multiple of this is split into units.
inline constexpr std::size_t kSplitEvery = 61;

// Nothing if the module is refused. The input's length picks the options, so that the fuzzer tries
// them all and each input is still a plain module.
inline std::optional<Translation> translate(std::string_view bytes, const std::string& name) {
  OptimizeOptions optimization;
  if (bytes.size() % 3 == 0) optimization.bounds = Bounds::Explicit;
  if (bytes.size() % 7 == 0) {
    std::size_t choices = bytes.size() * 0x9e3779b9;
    for (const PassInfo& pass : optional_passes()) {
      if ((choices /= 2) % 2 == 0) optimization.disabled_passes.emplace_back(pass.name);
    }
  }
  optimization.quick = optimization.machine_code = bytes.size() % 4 == 0;
  optimization.counts = bytes.size() % 17 == 0;
  if (bytes.size() % 11 == 0) optimization.part_size = 10;
  EmitOptions emission = {.name = name, .shares_file = true};
  if (bytes.size() % 5 == 0) emission.header_file = name + ".h";
  if (bytes.size() % kSplitEvery == 0) {
    emission.unit_size = 100;
    emission.shares_file = false;
  }
  try {
    ir::Module module = read_module(bytes);
    optimize(module, optimization);
    if (bytes.size() % 13 == 0) print_ir(module);
    return emit_c(module, emission);
  } catch (const ModuleError&) {
    return std::nullopt;
  }
}

}  // namespace smelt::fuzz
