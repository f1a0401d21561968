// Choosing the rows and programs that a group's means cover.
#include "bench/report/scores.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

namespace smelt::bench {

Words groups_of(const Results& results) {
  Words groups;
  for (const ProgramResult& program : results.programs) {
    if (std::ranges::count(groups, program.group) == 0) groups.push_back(program.group);
  }
  return groups;
}

const Cell* timed_cell(const ProgramResult& program, const Row& row) {
  const auto found = program.cells.find(row);
  return found == program.cells.end() || found->second.samples.empty() ? nullptr : &found->second;
}

RuntimeInfo runtime_info(const Results& results, const std::string& runtime) {
  const auto found = std::ranges::find(results.runtimes, runtime, &RuntimeInfo::name);
  return found == results.runtimes.end() ? RuntimeInfo{runtime} : *found;
}

Scores::Scores(const Results& results, std::string group)
    : results_(&results), group_(std::move(group)), baseline_(results.baseline) {
  for (const ProgramResult& program : results.programs) {
    if (program.group != group_) continue;
    if (program.left_out.empty()) {
      measured_.push_back(&program);
    } else {
      left_out_[program.left_out].push_back(program.name);
    }
  }
  choose_baseline();
  for (const ProgramResult* program : measured_) {
    if (why_uncounted(*program).empty()) covered_.push_back(program);
  }
  judge_rows();
  if (covered_.empty()) return;
  for (const auto& [row, status] : statuses_) {
    if (status == Status::Ok) slowdowns_[row] = ratio(row, baseline_);
  }
  rank();
}

void Scores::choose_baseline() {
  std::vector<Row> candidates = {baseline_};
  for (const RuntimeInfo& runtime : results_->runtimes) {
    for (const std::string& build : results_->builds) candidates.push_back({runtime.name, build});
  }
  const auto first = std::ranges::find_if(candidates, [&](const Row& row) {
    return std::ranges::any_of(measured_,
                               [&](auto* program) { return timed_cell(*program, row) != nullptr; });
  });
  if (first != candidates.end()) baseline_ = *first;
}

void Scores::judge_rows() {
  for (const ProgramResult* program : measured_) {
    for (const auto& [row, cell] : program->cells) {
      Status& status = statuses_[row];
      if (status == Status::Ok || cell.verdict.status == Status::Unsupported) {
        status = cell.verdict.status;
      }
    }
  }
  for (auto& [row, status] : statuses_) {
    // Another build's time cannot make up for a failure here.
    const auto ran = std::ranges::count_if(covered_, [&](const ProgramResult* program) {
      return (program->cells.contains(row) ? timed_cell(*program, row) : cell(*program, row)) !=
             nullptr;
    });
    if (ran > 0 && (4 * ran >= 3 * std::ssize(covered_) || row == baseline_)) {
      status = Status::Ok;
    } else if (status == Status::Ok) {
      status = Status::Missing;  // it has no build of too many of the programs
    }
  }
}

void Scores::rank() {
  std::set<std::string> names;
  for (const auto& entry : slowdowns_) {
    const RuntimeInfo runtime = runtime_info(*results_, entry.first.runtime);
    names.insert(runtime.peer.empty() ? runtime.name : runtime.peer);
  }
  for (const std::string& name : names) {
    const std::optional<Row> best = best_row(name);
    if (best && std::ranges::count(ranking_, *best) == 0) ranking_.push_back(*best);
  }
  std::ranges::stable_sort(ranking_, {}, [this](const Row& row) { return slowdown(row).value; });
}

std::string Scores::why_uncounted(const ProgramResult& program) const {
  if (!program.uncounted.empty()) return program.uncounted;
  if (cell(program, baseline_) != nullptr) return "";
  return fmt::format("{} has no time for it", baseline_.runtime);
}

// Leaving such a program out would flatter a build that the slowest programs lack.
const Cell* Scores::cell(const ProgramResult& program, const Row& row) const {
  const auto was_run = [&](const std::string& build) {
    const auto found = program.cells.find({row.runtime, build});
    return found != program.cells.end() && found->second.verdict.status != Status::Unsupported;
  };
  if (was_run(row.build)) return timed_cell(program, row);
  Words nearest = results_->builds;
  const auto own = std::ranges::find(nearest, row.build);
  if (own == nearest.end()) return nullptr;  // native code
  std::reverse(nearest.begin(), own);        // earlier builds need fewer features, and go first
  const auto build = std::ranges::find_if(nearest, was_run);
  return build == nearest.end() ? nullptr : timed_cell(program, {row.runtime, *build});
}

Words Scores::gaps(const Row& row) const {
  Words names;
  for (const ProgramResult* program : covered_) {
    if (cell(*program, row) == nullptr) names.push_back(program->name);
  }
  return names;
}

std::optional<Status> Scores::status(const Row& row) const {
  const auto found = statuses_.find(row);
  if (found == statuses_.end()) return std::nullopt;
  return found->second;
}

// Never empty for two rows with means, since each ran most of the programs.
std::vector<CellRatio> Scores::common_cells(const Row& numerator, const Row& denominator) const {
  std::vector<CellRatio> ratios;
  for (const ProgramResult* program : covered_) {
    const CellRatio ratio = {cell(*program, numerator), cell(*program, denominator)};
    if (ratio.numerator != nullptr && ratio.denominator != nullptr) ratios.push_back(ratio);
  }
  return ratios;
}

Estimate Scores::ratio(const Row& numerator, const Row& denominator) const {
  return mean_ratio(common_cells(numerator, denominator));
}

std::vector<ProgramRatio> Scores::worst_first(const Row& numerator, const Row& denominator) const {
  std::vector<ProgramRatio> programs;
  for (const ProgramResult* program : covered_) {
    const CellRatio ratio = {cell(*program, numerator), cell(*program, denominator)};
    if (ratio.numerator == nullptr || ratio.denominator == nullptr) continue;
    programs.push_back({program, mean_ratio({&ratio, 1})});
  }
  std::ranges::stable_sort(programs, std::greater(), [](auto& p) { return p.ratio.value; });
  return programs;
}

bool Scores::is_real(const Estimate& ratio, double noise) const {
  return is_beyond_noise(ratio, covered_.size() > 1 ? kSmallestMeanChange : noise);
}

std::optional<Row> Scores::best_row(const std::string& runtime, const std::string& build) const {
  std::optional<Row> best;
  for (const auto& entry : slowdowns_) {
    const Row& row = entry.first;
    if (row.runtime != runtime && runtime_info(*results_, row.runtime).peer != runtime) continue;
    if (!build.empty() && row.build != build) continue;
    if (!best || ratio(row, *best).value < 1) best = row;
  }
  return best;
}

std::optional<Row> Scores::best_peer(const Row& row, const std::string& build) const {
  std::optional<Row> best;
  double worst = 0;
  for (const auto& entry : slowdowns_) {
    const Row& other = entry.first;
    if (is_smelt(other.runtime) || runtime_info(*results_, other.runtime).native) continue;
    if (!build.empty() && other.build != build) continue;
    if (const double over = ratio(row, other).value; over > worst) {
      worst = over;
      best = other;
    }
  }
  return best;
}

}  // namespace smelt::bench
