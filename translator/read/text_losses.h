// What wabt's parser and writer would change without a word. The validator sees only the binary, so
// these have to be found in the text.
#pragma once

#include <wabt/error.h>
#include <wabt/ir.h>
#include <wabt/wast-lexer.h>

namespace smelt::read {

// `lexer` is at the start of the text that `module` was parsed from. Throws ModuleError for a fault
// that the binary would not show. Returns false, with an error, if the text may be right but wabt
// cannot encode it.
bool check_for_losses(wabt::WastLexer& lexer, wabt::Module& module, wabt::Errors& errors);

}  // namespace smelt::read
