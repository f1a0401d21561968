// The manual page.
#include "cli/manual.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

namespace smelt::cli {
namespace {

constexpr std::string_view kOpening = R"(.TH SMELT 1 "" "smelt {}" "User Commands"
.nh
.ad l
.SH NAME
smelt \- compile WebAssembly to native code, through C
.SH SYNOPSIS
.B smelt
.I COMMAND
.RI [ OPTIONS ]\ ...
.br
.B smelt
.BR \-\-help " | " \-\-version
.SH DESCRIPTION
smelt translates a WebAssembly module into C, and compiles that with clang, gcc or zig cc.
Every trap and every bit of every result is kept.
.PP
A module is a binary or a text file, told apart by content, or
.B \-
for standard input.
A guest gets no directory, variable or socket unless an option grants it.
)";

constexpr std::string_view kClosing = R"(.SH EXIT STATUS
The guest's own if it returns or exits, and otherwise:
.TP
.B 1
smelt could not do the job.
.TP
.B 2
Wrong usage.
.TP
.B 124
The timeout ran out.
.TP
.B 134
The guest trapped.
.SH ENVIRONMENT
.TP
.B SMELT_ASSEMBLER
The program for text that smelt cannot read itself: wasm-tools, Binaryen's wasm-as, or "none".
.TP
.B SMELT_CC
The C compiler.
.TP
.B SMELT_CACHE_SIZE
The cache's limit, such as 500MiB; 2GiB by default.
.TP
.B XDG_CACHE_HOME
The parent of the cache; ~/.cache by default.
.TP
.B SMELT_OPTIONS
Run options for an executable that smelt built.
.SH EXAMPLES
.nf
smelt run \-\-dir . app.wasm input.txt
smelt build app.wasm \-o app
smelt translate lib.wasm \-o lib.c
.fi
.SH SEE ALSO
The full manual and the examples are in
.I share/doc/smelt
under the installation's prefix.
)";

// Text that roff prints as it is, even at the start of a line.
std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    switch (c) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '`': escaped += "\\(ga"; break;
      case '\n': escaped += ' '; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string entry(const Usage::Option& option) {
  std::vector<std::string> names;
  names.reserve(option.names.size());
  for (const std::string& name : option.names) names.push_back("\\fB" + roff(name) + "\\fR");
  const std::string value = option.value.empty() ? "" : " \\fI" + roff(option.value) + "\\fR";
  return fmt::format(".TP\n{}{}\n{}\n", fmt::join(names, ", "), value, roff(option.help));
}

std::string section(const Usage& usage) {
  std::string text = fmt::format(".SH \"smelt {0}\"\n\\fBsmelt {0}\\fR [OPTIONS] {1}\n.PP\n{2}.\n",
                                 usage.command, roff(usage.operands), roff(usage.summary));
  std::string_view group;
  for (const Usage::Option& option : usage.options) {
    if (option.group != group) text += fmt::format(".SS {}\n", roff(option.group));
    group = option.group;
    text += entry(option);
  }
  return text;
}

}  // namespace

std::string manual_page(std::span<const Usage> commands, std::string_view version) {
  std::string text = fmt::format(kOpening, version);
  for (const Usage& usage : commands) text += section(usage);
  return text.append(kClosing);
}

}  // namespace smelt::cli
