// A compiler's predefined macros, which tell what it really compiles for.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "targets/flags.h"
#include "targets/target.h"

namespace smelt::targets {

class Macros {
 public:
  Macros() = default;

  // From the output of -dM -E.
  explicit Macros(std::string_view text);

  [[nodiscard]] bool defines(std::string_view name) const { return values_.contains(name); }

  // What shows that the compiler is not for this machine, as in "it does not define __aarch64__".
  // Empty if it is.
  [[nodiscard]] std::string mismatch(const Machine& machine) const;

  // C that stops a program before main() if the processor lacks an extension that these macros let
  // the compiler use. Empty if there is none. It has to be compiled for the baseline.
  [[nodiscard]] std::string cpu_check_source(const Target& target) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

// The flags without those that choose a processor or turn on one of its extensions.
Words without_cpu_flags(const Words& flags);

}  // namespace smelt::targets
