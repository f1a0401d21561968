// Reads share/smelt/manifest, which cmake/StageRuntime.cmake writes: a line with the format's
// version, a line for each of the two hashes, then a line for each source file.
#include "targets/runtime_files.h"

#include "support/error.h"
#include "support/prefix.h"
#include "support/text.h"

namespace smelt::targets {

RuntimeFiles::RuntimeFiles() : prefix_(install_prefix()), share_(prefix_ / "share/smelt") {
  const fs::path path = share_ / "manifest";
  if (!fs::exists(path)) {
    throw Error(share_.native() +
                ": smelt's runtime is missing; bin/smelt needs share/smelt beside its directory");
  }
  const std::string text = read_file(path);
  const std::vector<std::string_view> lines = split(text, '\n');
  if (lines.size() < 4 || lines[0] != "smelt runtime 1") {
    throw Error(path.native() + ": not from this version of smelt");
  }
  headers_id_ = lines[1];
  id_ = lines[2];
  source_names_ = trim({lines[3].data(), text.data() + text.size()});
}

Words RuntimeFiles::include_flags() const {
  Words flags;
  for (const char* directory : {"rt/include", "wasi/include", "runner/include", "."}) {
    flags.push_back("-I" + (share_ / directory).native());
  }
  append(flags, {"-isystem", share_ / "third-party"});
  return flags;
}

std::vector<fs::path> RuntimeFiles::sources() const {
  std::vector<fs::path> paths;
  for (const std::string_view name : split(source_names_, '\n')) paths.push_back(share_ / name);
  return paths;
}

std::vector<fs::path> RuntimeFiles::library_sources(bool with_wasi, bool with_gc) const {
  std::vector<fs::path> paths = sources();
  std::erase_if(paths, [&](const fs::path& path) {
    return path.parent_path() != share_ / "rt" && (!with_gc || !is_collector(path)) &&
           (!with_wasi || path.parent_path() != share_ / "wasi");
  });
  return paths;
}

}  // namespace smelt::targets
