// Small modules from other people's generators. Each is empty if the generator gave up.
#pragma once

#include <filesystem>
#include <string>

#include "tests/differential/generator/random.h"

namespace smelt::verdicts {

std::string from_smith(differential::Random& random, const std::filesystem::path& scratch);
std::string from_binaryen(differential::Random& random, const std::filesystem::path& scratch);

}  // namespace smelt::verdicts
