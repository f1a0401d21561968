// Small changes to a binary module.
#pragma once

#include "tests/verdicts/invent.h"
#include "tests/verdicts/tokens.h"

namespace smelt::verdicts {

// Makes one change, which nearly always leaves sizes and counts right. It may copy from `donor`.
void mutate(Tokens& tokens, const Tokens& donor, bool uses_gc, Random& random);

// Changes, drops or adds a byte, whatever it was for.
void damage(std::string& bytes, Random& random);

}  // namespace smelt::verdicts
