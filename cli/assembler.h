// The outside assembler, for text that wabt cannot read.
#pragma once

#include "translator/translator.h"

namespace smelt::cli {

// How the commands read a module. The assembler is looked for only when it is needed.
ReadOptions read_options();

}  // namespace smelt::cli
