// The manual page and the shells' completions, made from the options that the commands declare.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/parser.h"

namespace smelt::cli {

// smelt(1), in roff.
std::string manual_page(std::span<const Usage> commands, std::string_view version);

std::string bash_completions(std::span<const Usage> commands);
std::string zsh_completions(std::span<const Usage> commands);
std::string fish_completions(std::span<const Usage> commands);

}  // namespace smelt::cli
