// What changed between two runs. Where both have a native baseline their slowdowns are compared,
// which cancels the machine's speed; otherwise their times are.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "bench/report/report.h"
#include "bench/workload.h"

namespace smelt::bench {
namespace {

constexpr std::size_t kProgramsShown = 40;

struct Change {
  Estimate before;
  Estimate after;

  [[nodiscard]] Estimate ratio() const { return after / before; }
  [[nodiscard]] double size() const { return std::abs(std::log(ratio().value)); }
  [[nodiscard]] bool beyond(double floor) const {
    return size() > std::log1p(floor) && (ratio().low() > 1 || ratio().high() < 1);
  }
};

class Comparer {
 public:
  Comparer(const Results& before, const Results& after, double noise)
      : before_(&before),
        after_(&after),
        noise_(noise),
        relative_(before.baseline == after.baseline && is_native(after.baseline.build)) {}

  Comparison compare() {
    for (const std::string& group : groups_of(*after_)) {
      std::set<Row> rows;
      for (const ProgramResult& program : after_->programs) {
        for (const auto& entry : program.cells) rows.insert(entry.first);
      }
      for (const Row& row : rows) compare_row(group, row);
    }
    const auto date = before_->context.find("date");
    Document document = {
        {1, "Changes",
         fmt::format("Against the run of {}, as {}, over the programs that both ran.",
                     date == before_->context.end() ? "?" : date->second,
                     relative_ ? "ratios to native code" : "times"),
         means_}};
    if (means_.rows.empty() && outcomes_.rows.empty()) {
      document[0].text = "The two runs have no runtime, build and program in common.";
      regressed_ = true;  // a check that compared nothing must not pass
    }
    if (!programs_.empty()) document.push_back(list_programs());
    if (!outcomes_.rows.empty()) document.push_back({2, "Changed outcomes", "", outcomes_});
    return {document, regressed_};
  }

 private:
  [[nodiscard]] const ProgramResult* earlier(const ProgramResult& program) const {
    const auto found = std::ranges::find_if(before_->programs, [&](const ProgramResult& old) {
      return old.group == program.group && old.name == program.name;
    });
    return found == before_->programs.end() ? nullptr : &*found;
  }

  [[nodiscard]] std::optional<CellRatio> ratio_of(const ProgramResult& program,
                                                  const Row& row) const {
    const CellRatio ratio = {timed_cell(program, row),
                             relative_ ? timed_cell(program, after_->baseline) : nullptr};
    if (ratio.numerator == nullptr || (relative_ && ratio.denominator == nullptr)) return {};
    return ratio;
  }

  [[nodiscard]] Words line(const std::string& subject, const Row& row, const Change& change) const {
    const auto figure = relative_ ? format_ratio : format_time;
    return {subject,
            row.runtime,
            row.build,
            figure(change.before.value),
            figure(change.after.value),
            fmt::format("{:+.1f}%", (change.ratio().value - 1) * 100)};
  }

  void compare_row(const std::string& group, const Row& row) {
    std::vector<CellRatio> olds;
    std::vector<CellRatio> news;
    std::map<std::pair<Status, Status>, Words> outcomes;
    for (const ProgramResult& program : after_->programs) {
      const ProgramResult* old = program.group == group ? earlier(program) : nullptr;
      if (old == nullptr || !old->cells.contains(row) || !program.cells.contains(row)) continue;
      const Status was = old->cells.at(row).verdict.status;
      const Status is = program.cells.at(row).verdict.status;
      if (was != is) outcomes[{was, is}].push_back(program.name);

      const std::optional<CellRatio> then = ratio_of(*old, row);
      const std::optional<CellRatio> now = ratio_of(program, row);
      if (!then || !now || (relative_ && row == after_->baseline)) continue;
      const Change change = {mean_ratio({&olds.emplace_back(*then), 1}),
                             mean_ratio({&news.emplace_back(*now), 1})};
      if (change.beyond(noise_))
        programs_.emplace_back(change.size(), line(program.name, row, change));
    }
    for (const auto& [statuses, names] : outcomes) {
      regressed_ |= statuses.first == Status::Ok;
      outcomes_.rows.push_back({row.runtime, row.build, std::string(status_name(statuses.first)),
                                std::string(status_name(statuses.second)), listed(names)});
    }
    if (olds.empty()) return;
    const Change change = {mean_ratio(olds), mean_ratio(news)};
    const bool slower = change.ratio().value > 1;
    const char* verdict = slower ? "slower" : "faster";
    const bool real = change.beyond(kSmallestMeanChange);
    regressed_ |= real && slower;
    means_.rows.push_back(line(group, row, change));
    means_.rows.back().emplace_back(real ? verdict : "within noise");
  }

  Section list_programs() {
    std::ranges::sort(programs_, std::greater());
    Section section = {2, "Programs that changed beyond noise"};
    section.table = {"lllr", {"program", "runtime", "build", "before", "after", "change"}};
    if (programs_.size() > kProgramsShown) {
      section.text = fmt::format("The largest {} of {}.", kProgramsShown, programs_.size());
      programs_.resize(kProgramsShown);
    }
    for (const auto& entry : programs_) section.table.rows.push_back(entry.second);
    return section;
  }

  const Results* before_;
  const Results* after_;
  double noise_;
  bool relative_;
  bool regressed_ = false;
  Table means_ = {"lllrrrl", {"group", "runtime", "build", "before", "after", "change", ""}};
  Table outcomes_ = {"l", {"runtime", "build", "before", "after", "programs"}};
  std::vector<std::pair<double, Words>> programs_;
};

}  // namespace

Comparison compare_runs(const Results& before, const Results& after, const ReportOptions& options) {
  return Comparer(before, after, options.noise).compare();
}

}  // namespace smelt::bench
