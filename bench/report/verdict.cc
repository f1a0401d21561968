// Where smelt stands against the best peer and against native code, in figures and in words.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "bench/report/report.h"
#include "bench/workload.h"

namespace smelt::bench {
namespace {

constexpr std::size_t kSpotsShown = 2;

// smelt itself, or else the first of its variants that was run.
std::string subject_of(const Results& results) {
  const auto first = std::ranges::find_if(results.runtimes, is_smelt, &RuntimeInfo::name);
  return first == results.runtimes.end() ? "smelt" : first->name;
}

// The rows of one group that a verdict is about. Without smelt's, there is no other.
struct Standing {
  const Scores* scores;
  std::optional<Row> smelt;
  std::optional<Row> peer;
  std::optional<Row> native;
};

Standing standing_in(const Results& results, const Scores& scores) {
  const std::optional<Row> smelt = scores.best_row(subject_of(results));
  if (!smelt) return {&scores};
  return {&scores, smelt, scores.best_peer(*smelt), scores.best_row(std::string(kNativeBuild))};
}

enum Outcome : std::uint8_t { Faster, Tied, Slower };
constexpr std::array<std::string_view, 3> kPhrases = {"is faster than", "cannot be told apart from",
                                                      "is slower than"};

Outcome outcome_of(const Scores& scores, const Estimate& ratio, double noise) {
  if (!scores.is_real(ratio, noise)) return Tied;
  return ratio.value < 1 ? Faster : Slower;
}

// "a, b and c".
std::string in_prose(Words items, std::string_view last_joint = " and ") {
  if (items.size() < 2) return listed(items);
  const std::string last = items.back();
  items.pop_back();
  return fmt::format("{}{}{}", listed(items), last_joint, last);
}

// "is faster than native code (0.75 times its time)".
std::string judge_one(const Standing& standing, const Row& other, std::string_view name,
                      double noise) {
  const Estimate ratio = standing.scores->ratio(*standing.smelt, other);
  const std::string figure = format_ratio(ratio.value);
  if (std::isnan(ratio.spread)) return fmt::format("took {} times as long as {}", figure, name);
  const Outcome outcome = outcome_of(*standing.scores, ratio, noise);
  return fmt::format("{} {}{}", kPhrases.at(outcome), name,
                     outcome == Tied ? "" : fmt::format(" ({} times its time)", figure));
}

// "is faster than native code on a and b, and is slower than it on c".
std::string judge_many(const std::vector<Standing>& standings, std::optional<Row> Standing::* other,
                       std::string_view name, double noise) {
  std::array<Words, kPhrases.size()> groups;
  for (const Standing& standing : standings) {
    if (!(standing.*other)) continue;
    const Estimate ratio = standing.scores->ratio(*standing.smelt, *(standing.*other));
    groups.at(outcome_of(*standing.scores, ratio, noise)).push_back(standing.scores->group());
  }
  Words clauses;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (groups.at(i).empty()) continue;
    clauses.push_back(fmt::format("{} {} on {}", kPhrases.at(i), clauses.empty() ? name : "it",
                                  in_prose(groups.at(i))));
  }
  return in_prose(clauses, ", and ");
}

std::string sentence(const Results& results, const std::vector<Standing>& standings, double noise) {
  const std::string subject = subject_of(results);
  if (std::ranges::none_of(standings, [](auto& standing) { return standing.smelt.has_value(); })) {
    return fmt::format("There is no verdict, because {} has no result.", subject);
  }
  Words clauses;
  if (standings.size() > 1) {
    clauses = {judge_many(standings, &Standing::peer, "the best peer", noise),
               judge_many(standings, &Standing::native, "native code", noise)};
    std::erase(clauses, "");
  } else {
    const Standing& only = standings[0];
    if (only.peer) {
      clauses.push_back(judge_one(only, *only.peer, "the best peer, " + only.peer->runtime, noise));
    }
    if (only.native) clauses.push_back(judge_one(only, *only.native, "native code", noise));
  }
  if (clauses.empty()) {
    return "There is no verdict, because no peer and no native code has a result.";
  }
  return fmt::format(
      "{} {}{}.", subject, in_prose(clauses, standings.size() > 1 ? "; it " : ", and "),
      results.repetitions < 2 ? ", but one sample cannot tell a difference from noise" : "");
}

// smelt's best row on a build that every peer can run, if `best` is not on one.
std::optional<Row> best_common_row(const Results& results, const Scores& scores, const Row& best) {
  const auto is_common = [&](const std::string& build) {
    return std::ranges::none_of(scores.ranking(), [&](const Row& row) {
      return scores.status({row.runtime, build}) == Status::Unsupported;
    });
  };
  if (is_common(best.build)) return std::nullopt;
  std::optional<Row> found;
  for (const std::string& build : results.builds) {
    const Row row = {best.runtime, build};
    if (!scores.has_mean(row) || !is_common(build)) continue;
    if (!found || scores.ratio(row, *found).value < 1) found = row;
  }
  return found;
}

// A line of the summary. A lone module's one build needs no name.
Words describe_means(const Results& results, const Standing& standing, const Row& smelt) {
  const Scores& scores = *standing.scores;
  const auto over = [&](const std::optional<Row>& other) {
    return other ? format_estimate(scores.ratio(smelt, *other)) : "";
  };
  std::string peer;
  if (standing.peer) {
    peer = standing.peer->runtime;
    if (standing.peer->build != smelt.build) peer += " on " + standing.peer->build;
  }
  const bool lone = results.programs.size() == 1 && results.builds.size() == 1;
  return {scores.group(),
          lone ? "" : std::to_string(scores.covered().size()),
          lone ? "" : smelt.build,
          over(standing.native),
          peer,
          over(standing.peer)};
}

// "a 1.25, b 1.10". Never more than half, so that no program is among both the best and the worst.
std::string describe_first(const std::vector<ProgramRatio>& programs) {
  Words items;
  for (std::size_t i = 0; i < std::min(kSpotsShown, programs.size() / 2); ++i) {
    items.push_back(programs[i].program->name + ' ' + format_ratio(programs[i].ratio.value));
  }
  return listed(items);
}

}  // namespace

Section list_uncounted(const Results& results, const Scores& scores) {
  const std::string subject = subject_of(results);
  const std::string last_build = results.builds.empty() ? "" : results.builds.back();
  const Row smelt = scores.best_row(subject).value_or(Row{subject, last_build});
  Table table = {"lrrll",
                 {"program", subject + " over native", "over its best peer", "peer", "reason"}};
  for (const ProgramResult* program : scores.measured()) {
    const std::string reason = scores.why_uncounted(*program);
    if (reason.empty()) continue;
    const Cell* own = scores.cell(*program, smelt);
    const auto over = [own](const Cell* other) {
      return own == nullptr || other == nullptr ? ""
                                                : format_ratio(time_of(*own) / time_of(*other));
    };
    const Cell* native = timed_cell(*program, {"native", std::string(kNativeBuild)});
    const Cell* best = nullptr;
    std::string peer;
    for (const auto& [row, cell] : program->cells) {
      if (cell.samples.empty() || is_smelt(row.runtime) || is_native(row.build)) continue;
      if (best != nullptr && time_of(*best) <= time_of(cell)) continue;
      best = &cell;
      peer = row.runtime;
    }
    table.rows.push_back({program->name, over(native), over(best), peer, reason});
  }
  return {2, "Left out of the means", "", table};
}

Document summarise(const Results& results, const std::vector<Scores>& groups) {
  Section means = {
      1,
      "Summary",
      fmt::format("The time of {} on its best build, over that of native code and of the best "
                  "peer.",
                  subject_of(results)),
      {"lrlrlr", {"group", "programs", "build", "over native", "best peer", "over that peer"}}};
  Section spots = {
      2,
      "Strong and weak spots",
      "",
      {"l", {"group", "best against that peer", "worst against it", "worst against native"}}};
  bool second_lines = false;
  for (const Scores& scores : groups) {
    const Standing standing = standing_in(results, scores);
    if (!standing.smelt || (!standing.native && !standing.peer)) continue;
    const Row& smelt = *standing.smelt;
    means.table.rows.push_back(describe_means(results, standing, smelt));
    if (const std::optional<Row> common = best_common_row(results, scores, smelt)) {
      means.table.rows.push_back(describe_means(
          results, {&scores, common, scores.best_peer(*common, common->build), standing.native},
          *common));
      second_lines = true;
    }
    if (scores.covered().size() < 2) continue;
    const auto against = [&](const std::optional<Row>& other) {
      return other ? scores.worst_first(smelt, *other) : std::vector<ProgramRatio>{};
    };
    const std::vector<ProgramRatio> peer = against(standing.peer);
    spots.table.rows.push_back({scores.group(), describe_first({peer.rbegin(), peer.rend()}),
                                describe_first(peer), describe_first(against(standing.native))});
  }
  if (means.table.rows.empty()) return {};
  if (second_lines) {
    means.text += " Where some peers cannot run that build, a second line has one that all can.";
  }
  return {means, spots};
}

Section give_verdict(const Results& results, const std::vector<Scores>& groups,
                     const ReportOptions& options) {
  std::vector<Standing> standings;
  standings.reserve(groups.size());
  for (const Scores& scores : groups) standings.push_back(standing_in(results, scores));
  return {1, "Verdict", sentence(results, standings, options.noise)};
}

}  // namespace smelt::bench
