// The known kinds of disagreement between smelt and the other validators.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "tests/verdicts/judge.h"

namespace smelt::verdicts {

enum class Who : std::uint8_t { Wabt, V8 };

struct Kind {
  Who who;
  Verdict::Answer answer;  // the judge's
  // A regular expression for the reason of whichever of the two refuses the module.
  const char* reason;
  std::string_view explanation;
  std::string_view bytes;  // which the module must have, where the reason alone says too little
};

std::span<const Kind> kinds();

// Null if there is none.
const Kind* find_kind(Who who, Verdict::Answer answer, const std::string& reason,
                      std::string_view module);

}  // namespace smelt::verdicts
