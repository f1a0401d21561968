// The means of one group of programs.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/report/statistics.h"
#include "bench/results.h"

namespace smelt::bench {

// In the order that they first appear.
Words groups_of(const Results& results);

// The program's cell, if it has one with samples.
const Cell* timed_cell(const ProgramResult& program, const Row& row);

// Whether this is smelt itself or a variant of it.
inline bool is_smelt(std::string_view runtime) { return runtime.starts_with("smelt"); }

// The runtime's entry, or else one with only its name.
RuntimeInfo runtime_info(const Results& results, const std::string& runtime);

struct ProgramRatio {
  const ProgramResult* program;
  Estimate ratio;
};

// The means cover the programs that the baseline ran, but for those that their suite does not
// count. A row has a mean if it ran at least three quarters of them. What it did not run is missing
// from its own mean and from no other.
class Scores {
 public:
  Scores(const Results& results, std::string group);

  [[nodiscard]] const std::string& group() const { return group_; }

  // The run's baseline, or the first row with a time if that has none in this group.
  [[nodiscard]] const Row& baseline() const { return baseline_; }

  // All that were measured, and those of them that the means cover.
  [[nodiscard]] const std::vector<const ProgramResult*>& measured() const { return measured_; }
  [[nodiscard]] const std::vector<const ProgramResult*>& covered() const { return covered_; }

  // The names of the programs that were not measured, by reason.
  [[nodiscard]] const std::map<std::string, Words>& left_out() const { return left_out_; }

  // Why the means do not cover a measured program; empty if they do.
  [[nodiscard]] std::string why_uncounted(const ProgramResult& program) const;

  // The cell that counts for the row, or null if it has no time. Where the program lacks the build,
  // or the runtime lacks a feature of it, that is the runtime's cell for the nearest build.
  [[nodiscard]] const Cell* cell(const ProgramResult& program, const Row& row) const;

  // The names of the covered programs that the row has no time for.
  [[nodiscard]] Words gaps(const Row& row) const;

  // Nothing if the row was not tried; ok if it has a mean; or else why it has none.
  [[nodiscard]] std::optional<Status> status(const Row& row) const;
  [[nodiscard]] bool has_mean(const Row& row) const { return slowdowns_.contains(row); }

  // These need rows that have means. A ratio is over the programs that both rows ran.
  [[nodiscard]] const Estimate& slowdown(const Row& row) const { return slowdowns_.at(row); }
  [[nodiscard]] Estimate ratio(const Row& numerator, const Row& denominator) const;
  [[nodiscard]] std::vector<ProgramRatio> worst_first(const Row& numerator,
                                                      const Row& denominator) const;

  // Whether a ratio of this group's shows a difference. `noise` is the least for a single program.
  [[nodiscard]] bool is_real(const Estimate& ratio, double noise) const;

  // The runtime's best row, on one build if that is given. A peer's name covers all its settings.
  [[nodiscard]] std::optional<Row> best_row(const std::string& runtime,
                                            const std::string& build = "") const;

  // The row, of neither smelt nor native code, against which `row` does worst.
  [[nodiscard]] std::optional<Row> best_peer(const Row& row, const std::string& build = "") const;

  // The best row of each runtime, with a peer's settings as one, fastest first.
  [[nodiscard]] const std::vector<Row>& ranking() const { return ranking_; }

 private:
  void choose_baseline();
  void judge_rows();
  void rank();
  [[nodiscard]] std::vector<CellRatio> common_cells(const Row& numerator,
                                                    const Row& denominator) const;

  const Results* results_;
  std::string group_;
  Row baseline_;
  std::vector<const ProgramResult*> measured_;
  std::vector<const ProgramResult*> covered_;
  std::map<std::string, Words> left_out_;
  std::map<Row, Status> statuses_;
  std::map<Row, Estimate> slowdowns_;
  std::vector<Row> ranking_;
};

}  // namespace smelt::bench
