// Lays the runtime's files out in one directory, which is also the one include path.
#include "targets/standalone.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/error.h"
#include "support/text.h"
#include "targets/runtime_part.h"

namespace smelt::targets {
namespace {

constexpr std::string_view kRuntime = "smelt-runtime/";
constexpr std::string_view kMark = "# Written by smelt translate --standalone.";

constexpr std::string_view kMakefile = R"make({mark} Do not edit.
#
# Builds lib{name}.a. CC, CFLAGS and AR may be set. A host includes {name}.h and is built with
#
#   -I DIR -I DIR/smelt-runtime DIR/lib{name}.a{libraries}

CFLAGS ?= -O3

# What the C needs to be exact and fast. These follow CFLAGS, which must not undo them.
FLAGS_clang = {clang}
FLAGS_gcc = {gcc}
FLAGS_zig = {zig}
FAMILY := $(if $(filter zig,$(notdir $(CC))),zig,$(if $(findstring clang,$(shell $(CC) --version)),clang,gcc))
FLAGS = $(FLAGS_$(FAMILY))
# Unlike the module, the runtime has buffers on the stack, and keeps your hardening.
smelt-runtime/%.o: FLAGS := $(filter-out -fno-stack-protector,$(FLAGS))

SOURCES = \
  {sources}
HEADERS = \
  {headers}
OBJECTS = $(SOURCES:.c=.o)

lib{name}.a: $(OBJECTS)
{tab}rm -f $@
{tab}$(AR) rcs $@ $(OBJECTS)

%.o: %.c $(HEADERS) Makefile
{tab}$(CC) -std=gnu11 -Ismelt-runtime $(CPPFLAGS) $(CFLAGS) $(FLAGS) -c $< -o $@

.PHONY: clean
clean:
{tab}rm -f lib{name}.a $(OBJECTS)
)make";

std::string_view libraries_for(System system) {
  if (system == System::None) return "";
  return system == System::Windows ? " -lws2_32 -lntdll" : " -pthread -lm";
}

}  // namespace

std::vector<SourceFile> standalone_files(const Standalone& module,
                                         const std::vector<SourceFile>& generated) {
  RuntimePart runtime;
  runtime.require_sources("rt");
  if (module.uses_gc) runtime.require_sources("rt/gc");
  runtime.require("LICENSE");
  if (module.uses_wasi) {
    runtime.require_sources("wasi");
    runtime.require("smelt/wasi_cxx.h");
  }
  for (const SourceFile& file : generated) runtime.add_included(file.text);
  if (runtime.files().contains("smelt/simde.h")) runtime.require("simde/COPYING");

  std::vector<SourceFile> files;
  Words sources;
  Words headers;
  const auto list = [&](const std::string& name) {
    if (name.ends_with(".c")) sources.push_back(name);
    if (name.ends_with(".h") || name.ends_with(".def")) headers.push_back(name);
  };
  for (const SourceFile& file : generated) list(file.name);
  for (const auto& [name, text] : runtime.files()) {
    files.push_back({std::string(kRuntime) + name.native(), text});
    list(files.back().name);
  }
  files.push_back(
      {"Makefile",
       fmt::format(kMakefile, fmt::arg("mark", kMark), fmt::arg("name", module.name),
                   fmt::arg("libraries", libraries_for(module.system)),
                   fmt::arg("clang", join_words(module.clang_flags)),
                   fmt::arg("gcc", join_words(module.gcc_flags)),
                   fmt::arg("zig", join_words(module.zig_flags)),
                   fmt::arg("sources", fmt::join(sources, " \\\n  ")),
                   fmt::arg("headers", fmt::join(headers, " \\\n  ")), fmt::arg("tab", '\t'))});
  return files;
}

void check_standalone_directory(const fs::path& directory) {
  const fs::path makefile = directory / "Makefile";
  std::error_code missing;
  if (fs::exists(makefile, missing) && !read_file(makefile).starts_with(kMark)) {
    throw Error(makefile.native() + ": smelt did not write this file, and will not replace it");
  }
}

}  // namespace smelt::targets
