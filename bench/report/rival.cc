// The tables that tuning is read from: how smelt stands on each build, and where it is worst.
#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "bench/report/report.h"
#include "bench/workload.h"

namespace smelt::bench {
namespace {

constexpr std::size_t kWorstShown = 10;
// A program that surely takes this many times the rival's time is marked.
constexpr double kSlowerLimit = 1.10;

std::vector<Row> smelt_rows(const Results& results, const Scores& scores) {
  std::vector<Row> rows;
  for (const RuntimeInfo& runtime : results.runtimes) {
    for (const std::string& build : results.builds) {
      const Row row = {runtime.name, build};
      if (is_smelt(runtime.name) && scores.has_mean(row)) rows.push_back(row);
    }
  }
  return rows;
}

Section ratios(const Results& results, const Scores& scores, const std::string& rival) {
  const std::optional<Row> rival_best = scores.best_row(rival);
  Section section = {2, "smelt's time over the others'"};
  if (rival_best) {
    section.text = fmt::format("{}'s best is {}{}.", rival,
                               rival_best->runtime == rival ? "" : rival_best->runtime + " on ",
                               rival_best->build);
  }
  section.table = {
      "llrrrrrl",
      {"runtime", "build", "native", "portable", rival, rival + "'s best", "fastest peer", ""}};
  for (const Row& row : smelt_rows(results, scores)) {
    const auto over = [&](const std::optional<Row>& other) {
      return other && scores.has_mean(*other) ? format_estimate(scores.ratio(row, *other)) : "";
    };
    const std::optional<Row> peer = scores.best_peer(row, row.build);
    section.table.rows.push_back({row.runtime, row.build, over(scores.best_row("native")),
                                  over(scores.best_row("portable")),
                                  over(scores.best_row(rival, row.build)), over(rival_best),
                                  over(peer), peer ? peer->runtime : ""});
  }
  return section;
}

// A column for each of smelt's builds, with its worst programs against `other_of` that build.
Table worst_programs(const Results& results, const Scores& scores,
                     const std::function<Row(const std::string&)>& other_of, bool marked) {
  Table table = {"r"};
  for (const std::string& build : results.builds) {
    const Row row = {"smelt", build};
    const Row other = other_of(build);
    if (!scores.has_mean(row) || !scores.has_mean(other)) continue;
    const std::vector<ProgramRatio> programs = scores.worst_first(row, other);
    table.header.push_back(build);
    table.rows.resize(std::min(kWorstShown, scores.covered().size()));
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
      std::string& text = table.rows[i].emplace_back();
      if (i >= programs.size()) continue;
      const auto& [program, ratio] = programs[i];
      text = fmt::format("{}{} {}", marked && ratio.low() > kSlowerLimit ? "! " : "", program->name,
                         format_ratio(ratio.value));
    }
  }
  return table;
}

}  // namespace

Document compare_with_rival(const Results& results, const Scores& scores,
                            const ReportOptions& options) {
  if (scores.covered().size() < 2 || scores.covered()[0]->iterations == 0) return {};
  const Row native = scores.best_row("portable").value_or(Row{"native", std::string(kNativeBuild)});
  const std::optional<Row> rival_best = scores.best_row(options.rival);
  const auto rival_on = [&](const std::string& build) {
    return scores.best_row(options.rival, build).value_or(rival_best.value_or(Row{}));
  };
  return {
      ratios(results, scores, options.rival),
      {2, fmt::format("smelt's worst programs against {}", native.runtime), "",
       worst_programs(
           results, scores, [&](auto&) -> const Row& { return native; }, false)},
      {2, fmt::format("smelt's worst programs against {}", options.rival),
       fmt::format("On the same build, or on its best if it cannot run that one. ! marks a ratio "
                   "over {:.2f} beyond noise.",
                   kSlowerLimit),
       worst_programs(results, scores, rival_on, true)},
  };
}

}  // namespace smelt::bench
