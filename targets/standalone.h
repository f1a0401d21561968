// What a translated module needs beside it to be built where smelt is absent.
#pragma once

#include <string>
#include <vector>

#include "support/file.h"
#include "targets/flags.h"
#include "targets/toolchain.h"

namespace smelt::targets {

struct Standalone {
  std::string name;  // a result of c_prefix()
  System system = System::Any;
  bool uses_wasi = false;
  bool uses_gc = false;
  Words clang_flags;
  Words gcc_flags;
  Words zig_flags;
};

// The part of the runtime that `generated` needs, with its licences, and a Makefile.
std::vector<SourceFile> standalone_files(const Standalone& module,
                                         const std::vector<SourceFile>& generated);

// Throws Error if the directory has a Makefile that smelt did not write.
void check_standalone_directory(const fs::path& directory);

}  // namespace smelt::targets
