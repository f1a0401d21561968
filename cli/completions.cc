// Completions for bash, zsh and fish. What an option's value completes to follows from its name in
// the help: "guard|explicit" gives those words, and "DIR" gives directories.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cli/manual.h"
#include "targets/target.h"
#include "translator/translator.h"

namespace smelt::cli {
namespace {

struct Candidates {
  enum class Kind : std::uint8_t { Nothing, Words, Files, Directories, Programs };

  Kind kind = Kind::Nothing;
  std::string words;  // separated by spaces
};
using Kind = Candidates::Kind;

// "a|b" or "[a | b]" as words. Capitals stand for something else.
Candidates choices(std::string text) {
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  if (text.find('|') == std::string::npos || std::ranges::any_of(text, is_capital)) return {};
  std::erase_if(text, [](char c) { return c == '[' || c == ']' || c == ' '; });
  std::ranges::replace(text, '|', ' ');
  return {Kind::Words, text};
}

template <typename Items>
Candidates names_of(const Items& items) {
  std::vector<std::string_view> names;
  names.reserve(items.size());
  for (const auto& item : items) names.emplace_back(item.name);
  return {Kind::Words, fmt::format("{}", fmt::join(names, " "))};
}

Candidates candidates(const Usage::Option& option) {
  const std::string& value = option.value;
  if (option.names.back() == "--disable-pass") return names_of(optional_passes());
  if (value == "TARGET") return names_of(targets::all_targets());
  if (value == "DIR" || value.starts_with("HOST")) return {Kind::Directories};
  if (value == "COMMAND") return {Kind::Programs};
  if (value.starts_with("FILE") || value == "EXE" || option.names.back() == "--output") {
    return {Kind::Files};
  }
  return choices(value);
}

Candidates operand_candidates(const Usage& usage) {
  if (usage.operands.empty()) return {};
  const Candidates words = choices(usage.operands);
  return words.kind == Kind::Words ? words : Candidates{Kind::Files};
}

std::string escape(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

// ---- bash ----

constexpr std::string_view kBash = R"sh(# bash completion for smelt
_smelt_offer() {{
  mapfile -t COMPREPLY < <(compgen "$@" -- "$word")
  [[ $1 != -[fd] ]] || compopt -o filenames 2>/dev/null || true
}}

_smelt() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
  COMPREPLY=()
  # bash splits --name=value into three words.
  if [[ $word == = ]]; then
    word=
  elif [[ $previous == = ]]; then
    previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  fi
  if ((COMP_CWORD == 1)); then
    _smelt_offer -W '{} --help --version'
    return
  fi
  case ${{COMP_WORDS[1]}} in
{}  esac
}}

complete -F _smelt smelt
)sh";

std::string bash_action(const Candidates& what) {
  switch (what.kind) {
    case Kind::Words: return fmt::format("_smelt_offer -W '{}'", what.words);
    case Kind::Files: return "_smelt_offer -f";
    case Kind::Directories: return "_smelt_offer -d";
    case Kind::Programs: return "_smelt_offer -c";
    default: return ":";
  }
}

std::string bash_case(const Usage& usage) {
  std::string text = fmt::format("    {})\n      case $previous,$word in\n", usage.command);
  std::vector<std::string> names;
  for (const Usage::Option& option : usage.options) {
    names.insert(names.end(), option.names.begin(), option.names.end());
    if (option.value.empty()) continue;
    text += fmt::format("        {},*) {} ;;\n", fmt::join(option.names, ",* | "),
                        bash_action(candidates(option)));
  }
  return text + fmt::format(
                    "        *,-*) _smelt_offer -W '{}' ;;\n        *) {} ;;\n"
                    "      esac\n      ;;\n",
                    fmt::join(names, " "), bash_action(operand_candidates(usage)));
}

// ---- zsh ----

constexpr std::string_view kZsh = R"sh(#compdef smelt
if ((CURRENT == 2)); then
  local -a subcommands=(
{}  )
  _describe command subcommands
  return
fi

shift words
((CURRENT--))
case $words[1] in
{}esac
)sh";

std::string zsh_quote(std::string_view text) { return '"' + escape(text, "\\\"$`") + '"'; }

std::string zsh_action(const Candidates& what) {
  switch (what.kind) {
    case Kind::Words: return '(' + what.words + ')';
    case Kind::Files: return "_files";
    case Kind::Directories: return "_files -/";
    case Kind::Programs: return "_command_names -e";
    default: return " ";
  }
}

std::string zsh_case(const Usage& usage) {
  std::string text = fmt::format("  {})\n    _arguments -S", usage.command);
  for (const Usage::Option& option : usage.options) {
    for (const std::string& name : option.names) {
      std::string spec = '*' + name;
      if (!option.value.empty()) spec += name.starts_with("--") ? '=' : '+';
      spec += '[' + escape(option.help, "[]:\\") + ']';
      if (!option.value.empty()) {
        spec += fmt::format(":{}:{}", escape(option.value, ":"), zsh_action(candidates(option)));
      }
      text += " \\\n      " + zsh_quote(spec);
    }
  }
  const std::string operands = "*:operand:" + zsh_action(operand_candidates(usage));
  return text + " \\\n      " + zsh_quote(operands) + "\n    ;;\n";
}

// ---- fish ----

std::string fish_quote(std::string_view text) { return '\'' + escape(text, "\\'") + '\''; }

std::string fish_action(const Candidates& what) {
  switch (what.kind) {
    case Kind::Words: return "-f -a " + fish_quote(what.words);
    case Kind::Files: return "-F";
    case Kind::Directories: return "-f -a '(__fish_complete_directories)'";
    case Kind::Programs: return "-f -a '(__fish_complete_command)'";
    default: return "-f";
  }
}

std::string fish_lines(const Usage& usage) {
  std::string text = fmt::format("\ncomplete -c smelt -n __fish_use_subcommand -f -a {} -d {}\n",
                                 usage.command, fish_quote(usage.summary));
  const std::string start = fmt::format("complete -c smelt -n '__smelt_is {}' ", usage.command);
  for (const Usage::Option& option : usage.options) {
    text += start;
    for (const std::string& name : option.names) {
      text += (name.starts_with("--") ? "-l " + name.substr(2) : "-s " + name.substr(1)) + ' ';
    }
    if (!option.value.empty()) text += "-r " + fish_action(candidates(option)) + ' ';
    text += "-d " + fish_quote(option.help) + '\n';
  }
  const Candidates operands = operand_candidates(usage);
  return operands.kind == Kind::Files ? text : text + start + fish_action(operands) + '\n';
}

}  // namespace

std::string bash_completions(std::span<const Usage> commands) {
  std::vector<std::string_view> names;
  std::string cases;
  for (const Usage& usage : commands) {
    names.emplace_back(usage.command);
    cases += bash_case(usage);
  }
  return fmt::format(kBash, fmt::join(names, " "), cases);
}

std::string zsh_completions(std::span<const Usage> commands) {
  std::string list;
  std::string cases;
  for (const Usage& usage : commands) {
    list += "    " + zsh_quote(usage.command + ':' + usage.summary) + '\n';
    cases += zsh_case(usage);
  }
  return fmt::format(kZsh, list, cases);
}

std::string fish_completions(std::span<const Usage> commands) {
  std::string text = R"(# fish completion for smelt
function __smelt_is
    set -l words (commandline -opc)
    test "$words[2]" = $argv[1]
end
)";
  for (const Usage& usage : commands) text += fish_lines(usage);
  return text;
}

}  // namespace smelt::cli
