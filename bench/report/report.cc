// The sections of a report, in order: the run; each group's ranking, builds and programs; the cost
// of compiling; what did not run; and the summary and the verdict.
#include "bench/report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/text.h"

namespace smelt::bench {
namespace {

constexpr std::size_t kNamesShown = 8;
constexpr std::size_t kCompilesShown = 40;  // more are added up

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// The programs' names, or their number if they are many.
std::string some_of(const Words& names) {
  return names.size() > kNamesShown ? counted(names.size(), "program") : listed(names);
}

class Reporter {
 public:
  Reporter(const Results& results, const ReportOptions& options)
      : results_(&results), options_(&options) {}

  Document write() {
    add_run();
    std::vector<Scores> groups;
    for (const std::string& group : groups_of(*results_)) {
      add_group(groups.emplace_back(*results_, group));
    }
    add_compilations();
    add_problems();
    for (Section& section : summarise(*results_, groups)) add(std::move(section));
    add(give_verdict(*results_, groups, *options_));
    return std::move(document_);
  }

 private:
  [[nodiscard]] RuntimeInfo info(const std::string& runtime) const {
    return runtime_info(*results_, runtime);
  }

  [[nodiscard]] std::string context(const std::string& key) const {
    const auto found = results_->context.find(key);
    return found == results_->context.end() ? "?" : found->second;
  }

  // The build's name, where it says something.
  [[nodiscard]] std::string build_of(const Row& row) const {
    return info(row.runtime).native || results_->builds.size() < 2 ? "" : row.build;
  }

  [[nodiscard]] std::string mark(const Cell& cell) const {
    return coefficient_of_variation(cell) > options_->noise ? "~" : "";
  }

  void add(Section section) {
    if (!section.table.rows.empty() || section.level == 1) document_.push_back(std::move(section));
  }

  // The row's runtime, and its build where that says something.
  [[nodiscard]] std::string name_of(const Row& row) const {
    return row.runtime + (build_of(row).empty() ? "" : " on " + row.build);
  }

  // "16 samples (3 for 12 slow programs)".
  [[nodiscard]] std::string describe_samples() const {
    const unsigned repetitions = results_->repetitions;
    std::size_t slow = 0;
    unsigned samples = 0;
    for (const ProgramResult& program : results_->programs) {
      if (program.stride == 1 || repetitions < 2) continue;
      ++slow;
      samples = (repetitions - 1) / program.stride + 1;
    }
    return counted(repetitions, "sample") +
           (slow == 0 ? "" : fmt::format(" ({} for {})", samples, counted(slow, "slow program")));
  }

  void add_run() {
    add({1, "Run",
         fmt::format(
             "{}; {}, {} cores, {}; {}, {}; {}{}. Each time is the {} of {}, taken over {:.0f} "
             "s. Ratios are times over those of {}, so lower is better; ± is a 95% confidence "
             "interval, ~ marks a time whose samples vary by more than {:g}%, and = marks a tie.",
             context("date"), context("processor"), context("cores"), context("memory"),
             context("system"), context("kernel"), context("compiler"),
             context("quiet") == "yes" ? "; pinned to one core" : "",
             uses_medians(*results_) ? "median" : "best", describe_samples(), results_->duration,
             name_of(results_->baseline), options_->noise * 100)});
  }

  void add_group(const Scores& scores) {
    const std::size_t count = scores.covered().size();
    std::string text = count == 0 ? "No program counts towards a mean." : "";
    if (count > 1) text = fmt::format("Geometric means over {} programs.", count);
    if (scores.baseline() != results_->baseline) {
      text +=
          fmt::format("{}Ratios here are to {}, because {} has no time.", text.empty() ? "" : " ",
                      name_of(scores.baseline()), name_of(results_->baseline));
    }
    add({1, scores.group(), text});
    add_ranking(scores);
    if (results_->builds.size() > 1 || ranks_only_some(scores)) add_builds(scores);
    add_processes(scores);
    for (Section& section : compare_with_rival(*results_, scores, *options_)) {
      add(std::move(section));
    }

    Table left_out = {"l", {"reason", "programs"}};
    for (const auto& [reason, names] : scores.left_out()) {
      left_out.rows.push_back({reason, listed(names)});
    }
    add({2, "Left out", "", left_out});
    add(list_uncounted(*results_, scores));
    if (scores.measured().size() < 2) return;
    for (const std::string& build : results_->builds) add_programs(scores, build);
  }

  // Whether the ranking hides the slower setting of some peer.
  [[nodiscard]] bool ranks_only_some(const Scores& scores) const {
    return std::ranges::count_if(results_->runtimes, [&](const RuntimeInfo& runtime) {
             return scores.best_row(runtime.name).has_value();
           }) > std::ssize(scores.ranking());
  }

  // "1", "2=", "2=", "4". A row shares the place of the one above unless it is surely slower. One
  // sample cannot show that, and gives no places.
  [[nodiscard]] Words places(const Scores& scores) const {
    const std::vector<Row>& rows = scores.ranking();
    Words places(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Estimate step = scores.ratio(rows[i], rows[i == 0 ? 0 : i - 1]);
      if (std::isnan(step.spread)) return Words(rows.size());
      if (i == 0 || (step.value > 1 && scores.is_real(step, options_->noise))) {
        places[i] = std::to_string(i + 1);
      } else {
        if (!places[i - 1].ends_with('=')) places[i - 1] += '=';
        places[i] = places[i - 1];
      }
    }
    return places;
  }

  void add_ranking(const Scores& scores) {
    const bool builds = results_->builds.size() > 1;
    Section section = {2, builds ? "Ranking by best build" : "Ranking"};
    section.table = {
        "llllrrl",
        {"", "runtime", "version", builds ? "build" : "", "ratio", "noisy", "has no time for", ""}};
    section.chart.title = fmt::format("{}: time relative to {} (lower is better)", scores.group(),
                                      scores.baseline().runtime);
    const Words ranks = places(scores);
    for (const Row& row : scores.ranking()) {
      const std::string& place = ranks[section.table.rows.size()];
      const RuntimeInfo runtime = info(row.runtime);
      const Words gaps = scores.gaps(row);
      const auto noisy = std::ranges::count_if(scores.covered(), [&](const ProgramResult* program) {
        const Cell* cell = scores.cell(*program, row);
        return cell != nullptr && !mark(*cell).empty();
      });
      section.table.rows.push_back(
          {place, row.runtime, runtime.version, build_of(row),
           format_estimate(scores.slowdown(row)),
           fmt::format("{}/{}", noisy, scores.covered().size() - gaps.size()), some_of(gaps),
           runtime.note});
      Words detail = {build_of(row),
                      place.ends_with('=') ? "tied at " + place.substr(0, place.size() - 1) : ""};
      std::erase(detail, "");
      const BarKind kind = is_smelt(row.runtime) ? BarKind::Smelt : BarKind::Other;
      section.chart.bars.push_back({row.runtime, listed(detail), scores.slowdown(row),
                                    runtime.native ? BarKind::Native : kind});
    }
    add(std::move(section));
  }

  void add_builds(const Scores& scores) {
    Table table = {"lr", results_->builds};
    table.header.insert(table.header.begin(), "runtime");
    for (const RuntimeInfo& runtime : results_->runtimes) {
      if (runtime.native || !runtime.verdict.ok()) continue;
      Words& line = table.rows.emplace_back(Words{runtime.name});
      for (const std::string& build : results_->builds) {
        const Row row = {runtime.name, build};
        const Status status = scores.status(row).value_or(Status::Ok);
        if (scores.has_mean(row)) {
          line.push_back(format_estimate(scores.slowdown(row)));
        } else {
          line.emplace_back(status == Status::Ok ? "-" : status_name(status));
        }
      }
    }
    add({2, "Runtime by build", "", table});
  }

  // For the programs that are timed as whole processes.
  void add_processes(const Scores& scores) {
    for (const ProgramResult* program : scores.covered()) {
      if (program->iterations != 0) continue;
      Table table = {"lr", {"runtime", "time", "CPU time", "peak memory"}};
      for (const Row& row : scores.ranking()) {
        if (scores.cell(*program, row) == nullptr) continue;
        const Cell& cell = *scores.cell(*program, row);
        Usage least = cell.samples[0].process;
        for (const Sample& sample : cell.samples) {
          least.cpu = std::min(least.cpu, sample.process.cpu);
          least.peak_memory = std::min(least.peak_memory, sample.process.peak_memory);
        }
        table.rows.push_back({row.runtime, mark(cell) + format_time(time_of(cell)),
                              format_time(least.cpu), format_size(least.peak_memory)});
      }
      add({2, "Whole process: " + program->name, "", table});
    }
  }

  [[nodiscard]] std::string describe_cell(const Scores& scores, const ProgramResult& program,
                                          const Row& row) const {
    const auto found = program.cells.find(row);
    if (found == program.cells.end()) return "-";
    const Cell& cell = found->second;
    if (cell.samples.empty()) return std::string(status_name(cell.verdict.status));
    const Cell* baseline = scores.cell(program, scores.baseline());
    return mark(cell) + (baseline == nullptr || baseline == &cell
                             ? format_time(time_of(cell))
                             : format_ratio(time_of(cell) / time_of(*baseline)));
  }

  void add_programs(const Scores& scores, const std::string& build) {
    std::set<Row> tried;  // but for those that can run nothing
    for (const ProgramResult* program : scores.measured()) {
      for (const auto& [row, cell] : program->cells) {
        if (cell.verdict.status != Status::Unsupported) tried.insert(row);
      }
    }
    if (std::ranges::count(tried, build, &Row::build) == 0) return;
    std::vector<Row> rows = {scores.baseline()};
    for (const RuntimeInfo& runtime : results_->runtimes) {
      for (const Row& row : tried) {
        if (row.runtime == runtime.name && row != scores.baseline() &&
            (runtime.native || row.build == build)) {
          rows.push_back(row);
        }
      }
    }
    Table table = {"lr", {"program"}};
    for (const Row& row : rows) table.header.push_back(row.runtime);
    for (const ProgramResult* program : scores.measured()) {
      Words& line = table.rows.emplace_back(Words{program->name});
      for (const Row& row : rows) line.push_back(describe_cell(scores, *program, row));
    }
    add({.level = 2, .heading = "Each program: " + build, .table = table, .detail = true});
  }

  // On the last build that the most runtimes compile.
  void add_compilations() {
    const std::vector<Compilation>& all = results_->compilations;
    std::map<std::string, std::size_t> compiled;
    for (const Compilation& compilation : all) ++compiled[compilation.row.build];
    std::string build;
    for (const std::string& candidate : results_->builds) {
      if (compiled[candidate] >= compiled[build]) build = candidate;
    }
    Table table = {"llr",
                   {"module", "runtime", "CPU time", "wall time", "peak memory", "artifact"}};
    for (const auto& [row, module, usage, size] : all) {
      if (row.build != build) continue;
      table.rows.push_back({module, row.runtime, format_time(usage.cpu), format_time(usage.wall),
                            format_size(usage.peak_memory), format_size(size)});
    }
    if (table.rows.empty()) return;
    std::ranges::stable_sort(table.rows, {}, [](const Words& line) { return line[0]; });
    const bool many =
        table.rows[0][0] != table.rows.back()[0] && table.rows.size() > kCompilesShown;
    add({1, "Compiling ahead of time",
         fmt::format("{}Several compilers run at once, so CPU time is the figure to compare.",
                     results_->builds.size() > 1 ? fmt::format("The {} build. ", build) : ""),
         many ? total_compilations(build, table) : table});
    if (many) add({.level = 2, .heading = "Each module", .table = table, .detail = true});
  }

  // A line for each runtime, in the columns of `each`.
  [[nodiscard]] Table total_compilations(const std::string& build, const Table& each) const {
    Table table = {each.alignment, each.header};
    for (const RuntimeInfo& runtime : results_->runtimes) {
      std::size_t modules = 0;
      Usage total;
      std::uint64_t total_size = 0;
      for (const auto& [row, module, usage, size] : results_->compilations) {
        if (row != Row{runtime.name, build}) continue;
        ++modules;
        total = {total.wall + usage.wall, total.cpu + usage.cpu,
                 std::max(total.peak_memory, usage.peak_memory)};
        total_size += size;
      }
      if (modules == 0) continue;
      table.rows.push_back({counted(modules, "module"), runtime.name, format_time(total.cpu),
                            format_time(total.wall), format_size(total.peak_memory),
                            format_size(total_size)});
    }
    return table;
  }

  void add_problems() {
    Table table = {"l", {"runtime", "build", "outcome", "programs", "reason"}};
    for (const RuntimeInfo& runtime : results_->runtimes) {
      if (!runtime.verdict.ok()) {
        table.rows.push_back({runtime.name, "", "missing", "", runtime.verdict.reason});
      }
      // Programs by build and status. One reason stands for each such set.
      std::map<std::pair<std::string, Status>, std::pair<Words, std::string>> sets;
      for (const ProgramResult& program : results_->programs) {
        for (const auto& [row, cell] : program.cells) {
          if (row.runtime != runtime.name || cell.verdict.ok()) continue;
          auto& [names, reason] = sets[{build_of(row), cell.verdict.status}];
          if (names.empty()) reason = cell.verdict.reason;
          names.push_back(program.name);
        }
      }
      for (const auto& [key, set] : sets) {
        const auto& [names, reason] = set;
        table.rows.push_back({runtime.name, key.first, std::string(status_name(key.second)),
                              some_of(names), reason});
      }
    }
    if (!table.rows.empty()) add({1, "Not measured", "", table});
  }

  const Results* results_;
  const ReportOptions* options_;
  Document document_;
};

// Columns that say nothing in this run, such as the build when there is only one.
void drop_empty_columns(Table& table) {
  table.alignment.resize(table.header.size(),
                         table.alignment.empty() ? 'l' : table.alignment.back());
  for (auto column = std::ssize(table.header) - 1; column >= 0; --column) {
    const auto is_empty = [&](const Words& row) { return row.begin()[column].empty(); };
    if (!std::ranges::all_of(table.rows, is_empty)) continue;
    for (Words& row : table.rows) row.erase(row.begin() + column);
    table.header.erase(table.header.begin() + column);
    table.alignment.erase(table.alignment.begin() + column);
  }
}

}  // namespace

std::string listed(const Words& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

Document make_report(const Results& results, const ReportOptions& options) {
  Document document = Reporter(results, options).write();
  for (Section& section : document) drop_empty_columns(section.table);
  return document;
}

}  // namespace smelt::bench
