// cmake/Runtime.cmake writes lib/smelt/default-cc, and cmake/FinishPackage.cmake leaves it out.
#include "support/prefix.h"

#include "support/text.h"

namespace smelt {

fs::path install_prefix() { return own_executable().parent_path().parent_path(); }

std::string built_with_compiler() {
  const fs::path path = install_prefix() / "lib/smelt/default-cc";
  std::error_code missing;
  return fs::exists(path, missing) ? std::string(trim(read_file(path))) : std::string();
}

}  // namespace smelt
