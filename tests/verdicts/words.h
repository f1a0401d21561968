// The text format as a list of words, and small changes to it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/differential/generator/random.h"

namespace smelt::verdicts {

using Words = std::vector<std::string>;  // each parenthesis and each string is one

// The modules in all .wat and .wast files under the directories, but for the long ones.
std::vector<Words> modules_under(const std::vector<std::filesystem::path>& directories);

std::string join(const Words& words);

// Makes one change, which leaves the parentheses balanced. It may copy from `donor`.
void mutate(Words& words, const Words& donor, differential::Random& random);

}  // namespace smelt::verdicts
