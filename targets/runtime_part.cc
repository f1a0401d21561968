// Follows #include lines through share/smelt.
#include "targets/runtime_part.h"

#include <fmt/format.h>

#include "support/error.h"
#include "support/includes.h"

namespace smelt::targets {

// Returns false if the runtime has no file of that name.
bool RuntimePart::add(const fs::path& name) {
  if (files_.contains(name)) return true;
  for (const char* root : {".", "rt/include", "wasi/include", "third-party"}) {
    const fs::path path = runtime_.directory() / root / name;
    if (!fs::is_regular_file(path)) continue;
    add_included(files_[name] = read_file(path), name.parent_path());
    return true;
  }
  return false;
}

void RuntimePart::require(const fs::path& name) {
  if (add(name)) return;
  throw Error(fmt::format("{}: {} is missing", runtime_.directory().native(), name.native()));
}

void RuntimePart::require_sources(std::string_view directory) {
  for (const fs::path& source : runtime_.sources()) {
    const fs::path name = source.lexically_relative(runtime_.directory());
    if (name.parent_path() == directory) require(name);
  }
}

void RuntimePart::add_included(std::string_view text, const fs::path& directory) {
  for (const std::string_view name : included_names(text)) {
    if (!add((directory / name).lexically_normal())) add(name);
  }
}

}  // namespace smelt::targets
