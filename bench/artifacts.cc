// An entry is a folder with `artifact` and `usage`. It is named by a hash of the module, the
// runtime's identity and the processor, and appears by one rename.
#include "bench/artifacts.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "support/hash.h"
#include "support/temp_dir.h"
#include "targets/cpu.h"

namespace smelt::bench {
namespace {

constexpr std::string_view kEntryFormat = "smelt-bench-artifact-1";
constexpr auto kKeptFor = std::chrono::days(30);

std::uint64_t size_of(const fs::path& path) {
  if (!fs::is_directory(path)) return fs::file_size(path);
  std::uint64_t total = 0;
  for (const auto& entry : fs::recursive_directory_iterator(path)) {
    if (entry.is_regular_file()) total += entry.file_size();
  }
  return total;
}

std::optional<Artifact> open_entry(const fs::path& entry) {
  Artifact artifact = {.path = entry / "artifact"};
  Usage& usage = artifact.usage;
  if (!(std::ifstream(entry / "usage") >> usage.wall >> usage.cpu >> usage.peak_memory) ||
      !fs::exists(artifact.path)) {
    return std::nullopt;
  }
  artifact.size = size_of(artifact.path);
  fs::last_write_time(entry, fs::file_time_type::clock::now());
  return artifact;
}

Verdict explain_compiler(const ProcessResult& process, const Runtime& runtime,
                         const fs::path& module) {
  Verdict verdict = explain_failure(process, runtime.unsupported);
  if (verdict.status == Status::Unsupported) return verdict;
  verdict.reason.insert(0, "its compiler ");
  // Compilers list the features that they used in a custom section, as text.
  const std::string bytes = read_file(module);
  for (const std::string& feature : runtime.lacks) {
    if (verdict.status == Status::Failed && bytes.find(feature) != std::string::npos) {
      return {Status::Unsupported, fmt::format("it lacks {}; {}", feature, verdict.reason)};
    }
  }
  return verdict;
}

}  // namespace

ArtifactCache::ArtifactCache(const fs::path& directory, const Launcher& launcher, Seconds timeout)
    : directory_(fs::absolute(directory)), launcher_(&launcher), timeout_(timeout) {
  make_directories(directory_);
  const auto stale = fs::file_time_type::clock::now() - kKeptFor;
  for (const auto& entry : fs::directory_iterator(directory_)) {
    std::error_code gone;  // another run may be doing the same
    if (entry.last_write_time(gone) < stale && !gone) fs::remove_all(entry, gone);
  }
}

Artifact ArtifactCache::compile(const InstalledRuntime& runtime, const fs::path& module,
                                const Training& training) const {
  const Runtime& description = runtime.description;
  const bool trains = mentions(description.compile, "{training}");
  const fs::path entry =
      directory_ /
      content_hash(fmt::format("{}\n{}\n{}\n{}\n{}", kEntryFormat, content_hash(read_file(module)),
                               runtime.identity, targets::cpu_fingerprint(),
                               trains ? training.identity : ""));
  if (const std::optional<Artifact> cached = open_entry(entry)) return *cached;

  const TempDir work(directory_);
  const fs::path fresh = work / "entry";
  make_directories(fresh);
  make_directories(work / "scratch");
  Variables variables = runtime.variables;
  variables.insert({{"module", {module}},
                    {"artifact", {fresh / "artifact"}},
                    {"scratch", {work / "scratch"}},
                    {"training", training.arguments}});
  const ProcessOptions options = {.environment = expand(description.environment, variables),
                                  .directory = trains ? training.directory : work / "scratch",
                                  .timeout = timeout_};
  Usage total;
  for (const Words& command : description.compile) {
    const Execution step = launcher_->run(expand(command, variables), options);
    if (!step.process.ok()) return {explain_compiler(step.process, description, module)};
    total = {total.wall + step.usage.wall, total.cpu + step.usage.cpu,
             std::max(total.peak_memory, step.usage.peak_memory)};
  }
  write_file(fresh / "usage", fmt::format("{} {} {}\n", total.wall, total.cpu, total.peak_memory));
  if (!open_entry(fresh)) return {{Status::Failed, "its compiler wrote no artifact"}};

  std::error_code lost_race;  // to a run that has made the same entry
  if (!open_entry(entry)) fs::remove_all(entry, lost_race);
  fs::rename(fresh, entry, lost_race);
  return open_entry(entry).value_or(Artifact{{Status::Failed, "its artifact could not be kept"}});
}

}  // namespace smelt::bench
