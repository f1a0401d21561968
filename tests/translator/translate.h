// Source in, IR or C out.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "translator/ir/print.h"
#include "translator/translator.h"

namespace smelt {

using testing::HasSubstr;
using testing::Not;

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_THAT(text, HasSubstr(from));
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

inline int occurrences(std::string_view text, std::string_view part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

// Makes each instruction's origin its line in the unoptimised IR, counted from one, which does not
// depend on how the module was encoded.
inline void number_origins(ir::Module& module) {
  for (ir::Function& function : module.functions) {
    for (ir::Index i = 0; i < function.body.size(); ++i) function.body[i].origin = i + 1;
  }
}

struct Optimized {
  explicit Optimized(const std::string& text, const OptimizeOptions& options = {})
      : module(read_module(text)) {
    number_origins(module);
    report = optimize(module, options);
  }

  // The IR of the first export.
  [[nodiscard]] std::string ir() const {
    return ir::print(module.functions[module.exports[0].index].body);
  }

  [[nodiscard]] std::uint64_t count(std::string_view what) const {
    std::uint64_t total = 0;
    for (const PassCount& line : report) total += line.what == what ? line.count : 0;
    return total;
  }

  ir::Module module;
  std::vector<PassCount> report;
};

}  // namespace smelt
