// What came of a script.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace smelt::wast {

struct Remark {
  std::size_t line = 0;  // zero for the script as a whole
  std::string text;
};

// Only an assertion can pass, but any command can fail or be skipped.
struct Report {
  std::size_t passed = 0;
  std::vector<Remark> failures;
  std::vector<Remark> skips;
  std::string printed;  // by the spectest functions
};

}  // namespace smelt::wast
