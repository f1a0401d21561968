// A line at a time, with no preprocessing.
#include "support/includes.h"

#include "support/text.h"

namespace smelt {

std::vector<std::string_view> included_names(std::string_view text) {
  constexpr std::string_view kDirective = "include";
  std::vector<std::string_view> names;
  for (std::string_view line : split(text, '\n')) {
    line = trim(line);
    if (!line.starts_with('#')) continue;
    line = trim(line.substr(1));
    if (!line.starts_with(kDirective)) continue;
    line = trim(line.substr(kDirective.size()));
    if (!line.starts_with('<') && !line.starts_with('"')) continue;
    names.push_back(line.substr(1, line.find(line[0] == '<' ? '>' : '"', 1) - 1));
  }
  return names;
}

}  // namespace smelt
