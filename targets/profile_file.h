// Profiles as files. docs/build-cost.md describes the format.
#pragma once

#include <string>

#include "support/file.h"
#include "translator/profile.h"

namespace smelt::targets {

std::string profile_text(const Profile& profile);

// Adds the file's counts to `profile`. Throws Error, with the path, if it is not a profile.
void read_profile(const fs::path& path, Profile& profile);

}  // namespace smelt::targets
