// Machines change speed from one second to the next. So a repetition takes the programs a few at a
// time and, for those, samples every row in shuffled order: rows that are compared ran moments
// apart, and each cell's samples are spread over the whole run. A slow program sits out most
// repetitions.
#include "bench/harness.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <random>
#include <ranges>

#include "bench/artifacts.h"
#include "bench/calibration.h"
#include "bench/machine.h"
#include "bench/sampler.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/jobs.h"
#include "support/progress.h"
#include "support/text.h"

namespace smelt::bench {
namespace {

using Clock = std::chrono::steady_clock;

// Programs that are sampled together. A runtime that is slow to start runs them in one process.
constexpr std::size_t kChunkSize = 24;

// One module on one row.
struct Target {
  Row row;
  std::size_t module;
  Runnable runnable;
  std::optional<Verdict> prepared;
};

// One process.
struct Job {
  const Target* target;
  std::vector<std::size_t> programs;
};

class Harness {
 public:
  Harness(const Workload& workload, const Settings& settings)
      : workload_(&workload),
        settings_(&settings),
        launcher_(settings.data),
        sampler_(settings, launcher_),
        artifacts_(settings.cache / "artifacts", launcher_, Seconds(settings.compile_timeout)) {}

  Results run(const std::vector<Runtime>& runtimes, const Variables& common) {
    for (const Runtime& runtime : runtimes) runtimes_.push_back(find_runtime(runtime, common));
    list_targets();
    const fs::path checkpoint = checkpoint_path();
    if (!resume_from(checkpoint)) {
      begin_results(common);
      calibrate_programs();
    }
    compile_targets();
    repeat(checkpoint);
    fs::remove(checkpoint);
    return std::move(results_);
  }

 private:
  [[nodiscard]] std::vector<std::size_t> programs_in(std::size_t module) const {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < workload_->programs.size(); ++i) {
      const bool left_out = i < results_.programs.size() && !results_.programs[i].left_out.empty();
      if (workload_->programs[i].module == module && !left_out) found.push_back(i);
    }
    return found;
  }

  [[nodiscard]] std::vector<Request> requests_for(const std::vector<std::size_t>& programs) const {
    std::vector<Request> requests;
    for (const std::size_t i : programs) {
      Request& request = requests.emplace_back(Request{&workload_->programs[i], 1});
      if (i >= results_.programs.size()) continue;  // not calibrated yet
      request.iterations = results_.programs[i].iterations;
      request.expected = results_.programs[i].answer;
    }
    return requests;
  }

  void list_targets() {
    for (const InstalledRuntime& runtime : runtimes_) {
      if (!runtime.info.verdict.ok()) continue;
      const Words& only = runtime.description.builds;
      for (const std::string& build : runtime.info.native ? only : workload_->builds) {
        if (!only.empty() && std::ranges::count(only, build) == 0) continue;
        for (std::size_t m = 0; m < workload_->modules.size(); ++m) {
          const auto& files = workload_->modules[m].files;
          if (!files.contains(build) || programs_in(m).empty()) continue;
          targets_.push_back({{runtime.info.name, build}, m, {&runtime, files.at(build)}});
        }
      }
    }
    if (targets_.empty()) throw Error("none of the chosen runtimes is installed and has a build");
  }

  // Named by all that a sample depends on, so that only the same run continues from it.
  [[nodiscard]] fs::path checkpoint_path() const {
    std::string key = fmt::format(
        "{} {} {} {} {} {} {} {} {}\n", settings_->repetitions, settings_->timeout,
        settings_->sample_time, settings_->longest_iteration, settings_->seed, settings_->quiet,
        settings_->check_output, settings_->directory.native(), settings_->input.native());
    std::map<fs::path, std::string> hashes;
    for (const Target& target : targets_) {
      const InstalledRuntime& runtime = *target.runnable.runtime;
      std::string& hash = hashes[target.runnable.module];
      if (hash.empty()) hash = content_hash(read_file(target.runnable.module));
      key += fmt::format("{} {} {} {} {} {}\n", target.row.runtime, target.row.build, hash,
                         runtime.identity, join_words(runtime.description.run),
                         runtime.description.warmup_ms);
    }
    for (const Program& program : workload_->programs) {
      key +=
          fmt::format("{} {} {}\n", program.name, join_words(program.arguments), program.uncounted);
    }
    return settings_->cache / fmt::format("unfinished-{}.json", content_hash(key));
  }

  bool resume_from(const fs::path& checkpoint) {
    if (!settings_->resume || !fs::exists(checkpoint)) return false;
    try {
      results_ = read_results(checkpoint);
    } catch (const Error& error) {
      fmt::print(stderr, "smelt: starting afresh: {}\n", printable(error.what()));
      return false;
    }
    fmt::print(stderr, "smelt: resuming after repetition {}; --fresh starts again\n",
               results_.repetitions);
    return true;
  }

  void begin_results(const Variables& common) {
    results_.context = describe_machine();
    Words compiler = common.at("cc");
    compiler.emplace_back("--version");
    results_.context["compiler"] =
        fs::path(compiler[0]).filename().native() + ' ' + ask_version(compiler);
    results_.context["quiet"] = settings_->quiet ? "yes" : "no";
    results_.context["seed"] = std::to_string(settings_->seed);
    results_.baseline = targets_[0].row;
    results_.builds = workload_->builds;
    for (const InstalledRuntime& runtime : runtimes_) results_.runtimes.push_back(runtime.info);
  }

  // Compiles the target, once. Returns what that cost, if it had anything to compile.
  std::optional<Compilation> prepare(Target& target) const {
    target.prepared = Verdict{};
    if (target.runnable.runtime->description.compile.empty()) return std::nullopt;
    const std::vector<Request> requests = requests_for(programs_in(target.module));
    Training training = {join_words(requests[0].program->arguments), guest_arguments(requests, 0),
                         sampler_.directory()};
    for (const Request& request : requests) training.identity += ' ' + request.program->name;

    const Artifact artifact =
        artifacts_.compile(*target.runnable.runtime, target.runnable.module, training);
    target.prepared = artifact.verdict;
    target.runnable.artifact = artifact.path;
    if (!artifact.verdict.ok()) return std::nullopt;
    return Compilation{target.row, workload_->modules[target.module].name, artifact.usage,
                       artifact.size};
  }

  // What gives the program's answer and its count: the baseline, or else the first row that has a
  // build of it. Null if there is none, or if it would be native code alone.
  const Runnable* reference_for(const Program& program) {
    const auto has_it = [&](const Target& target) { return target.module == program.module; };
    auto wasm = targets_ | std::views::filter([](auto& t) { return !is_native(t.row.build); });
    const auto target = std::ranges::find_if(targets_, has_it);
    if (target == targets_.end() || (!wasm.empty() && std::ranges::none_of(wasm, has_it))) {
      return nullptr;
    }
    if (!target->prepared) prepare(*target);
    if (const Verdict verdict = target->prepared.value_or(Verdict{}); !verdict.ok()) {
      throw Error(fmt::format("{}: the baseline, {}: {}", program.name, target->row.runtime,
                              verdict.reason));
    }
    return &target->runnable;
  }

  void calibrate_programs() {
    for (const Program& program : workload_->programs) reference_for(program);
    // The portable build takes part even if it is not reported: the same programs are then chosen.
    const InstalledRuntime directly = find_runtime(
        {.name = "portable", .run = {"{module}", "{args}"}, .builds = {"portable"}}, {});
    Progress progress("Calibrating", workload_->programs.size());
    for (const Program& program : workload_->programs) {
      const auto& files = workload_->modules[program.module].files;
      std::optional<Runnable> portable;
      if (const auto file = files.find(kPortableBuild); file != files.end()) {
        portable = Runnable{&directly, file->second};
      }
      const Runnable* reference = reference_for(program);
      results_.programs.push_back(
          reference == nullptr ? ProgramResult{.group = program.group,
                                               .name = program.name,
                                               .left_out = "it has none of the chosen builds"}
                               : calibrate(program, *reference, portable, sampler_, *settings_));
      progress.advance(1, printable(program.name));
    }
    if (std::ranges::none_of(results_.programs, [](auto& p) { return p.left_out.empty(); })) {
      const ProgramResult& first = results_.programs[0];
      throw Error(fmt::format("{}: cannot be measured: {}", first.name, first.left_out));
    }
  }

  void compile_targets() {
    std::erase_if(targets_,
                  [&](const Target& target) { return programs_in(target.module).empty(); });
    // The largest go first, so that no core idles at the end.
    std::vector<std::pair<std::uint64_t, std::size_t>> queue;
    std::uint64_t total = 0;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      total += queue.emplace_back(fs::file_size(targets_[i].runnable.module), i).first;
    }
    std::ranges::sort(queue, std::greater());
    std::vector<std::optional<Compilation>> costs(targets_.size());
    Progress progress("Compiling", total);
    run_jobs(queue.size(), settings_->jobs == 0 ? available_cores() : settings_->jobs,
             [&](std::size_t position) {
               const auto [size, i] = queue[position];
               costs[i] = prepare(targets_[i]);
               progress.advance(size, printable(targets_[i].row.runtime));
             });

    results_.compilations.clear();
    for (const std::optional<Compilation>& cost : costs) {
      if (cost) results_.compilations.push_back(*cost);
    }
    for (const Target& target : targets_) {
      const Verdict verdict = target.prepared.value_or(Verdict{});
      for (const std::size_t i : programs_in(target.module)) {
        Cell& cell = results_.programs[i].cells[target.row];
        if (!verdict.ok()) cell = {verdict};
      }
    }
  }

  void add_jobs(const Target& target, std::span<const std::size_t> chunk, std::vector<Job>& jobs) {
    Job shared = {&target};
    for (const std::size_t i : chunk) {
      if (!results_.programs[i].cells.at(target.row).verdict.ok()) continue;
      if (target.runnable.runtime->description.batch && workload_->programs[i].loops &&
          results_.programs[i].stride == 1) {
        shared.programs.push_back(i);
      } else {
        jobs.push_back({&target, {i}});
      }
    }
    if (!shared.programs.empty()) jobs.push_back(std::move(shared));
  }

  // Whether the next repetition samples the program. One that is not kept leaves out the slow ones.
  [[nodiscard]] bool is_due(const ProgramResult& program, bool keep) const {
    return program.stride == 1 || (keep && results_.repetitions % program.stride == 0);
  }

  [[nodiscard]] bool slow_programs_are_due(bool keep) const {
    return std::ranges::any_of(results_.programs, [&](const ProgramResult& program) {
      return program.stride > 1 && is_due(program, keep);
    });
  }

  std::vector<Job> plan_repetition(std::mt19937& random, bool keep) {
    std::vector<Job> plan;
    for (std::size_t module = 0; module < workload_->modules.size(); ++module) {
      std::vector<std::size_t> programs = programs_in(module);
      std::erase_if(programs, [&](std::size_t i) { return !is_due(results_.programs[i], keep); });
      std::ranges::shuffle(programs, random);
      for (std::size_t start = 0; start < programs.size(); start += kChunkSize) {
        const auto chunk =
            std::span(programs).subspan(start, std::min(kChunkSize, programs.size() - start));
        std::vector<Job> jobs;
        for (const Target& target : targets_) {
          if (target.module == module) add_jobs(target, chunk, jobs);
        }
        std::ranges::shuffle(jobs, random);
        plan.insert(plan.end(), jobs.begin(), jobs.end());
      }
    }
    return plan;
  }

  void run_job(const Job& job, bool keep) {
    const std::vector<Observation> observations =
        sampler_.sample(job.target->runnable, requests_for(job.programs), settings_->timeout);
    for (std::size_t i = 0; i < observations.size(); ++i) {
      Cell& cell = results_.programs[job.programs[i]].cells.at(job.target->row);
      if (!observations[i].verdict.ok()) {
        cell = {observations[i].verdict};
      } else if (keep) {
        cell.samples.push_back(observations[i].sample);
      }
    }
  }

  // The first repetition, after a resumption too, only warms the caches and finds the failures.
  void repeat(const fs::path& checkpoint) {
    constexpr std::size_t kSteps = 1000;  // of the progress bar, in a repetition
    const unsigned left = settings_->repetitions - results_.repetitions;
    Progress progress("Measuring", (left + std::size_t{1}) * kSteps);
    std::array<double, 2> lengths = {};  // of the last repetition without slow programs, and with
    for (bool keep = false; results_.repetitions < settings_->repetitions; keep = true) {
      const Clock::time_point start = Clock::now();
      std::seed_seq seed = {settings_->seed, keep ? results_.repetitions + 1 : 0};
      std::mt19937 random(seed);
      const std::vector<Job> plan = plan_repetition(random, keep);
      for (std::size_t i = 0; i < plan.size(); ++i) {
        run_job(plan[i], keep);
        progress.advance((i + 1) * kSteps / plan.size() - i * kSteps / plan.size(),
                         printable(plan[i].target->row.runtime));
      }
      const double took = Seconds(Clock::now() - start).count();
      results_.duration += took;
      lengths.at(slow_programs_are_due(keep) ? 1 : 0) = took;
      if (!keep) continue;
      ++results_.repetitions;
      const double next = slow_programs_are_due(keep) ? std::ranges::max(lengths) : lengths[0];
      if (settings_->budget > 0 && results_.duration + next > settings_->budget) return;
      write_file_atomically(checkpoint, to_json(results_));
    }
  }

  const Workload* workload_;
  const Settings* settings_;
  Launcher launcher_;
  Sampler sampler_;
  ArtifactCache artifacts_;
  std::vector<InstalledRuntime> runtimes_;
  std::vector<Target> targets_;
  Results results_;
};

}  // namespace

Results measure(const Workload& workload, const std::vector<Runtime>& runtimes,
                const Variables& common, const Settings& settings) {
  return Harness(workload, settings).run(runtimes, common);
}

}  // namespace smelt::bench
