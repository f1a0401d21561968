// The rules for leaving a program out look only at native code, so they favour no runtime.
#include "bench/calibration.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace smelt::bench {
namespace {

// Less than this is a few calls, or a test that is compiled out in benchmarks.
constexpr double kShortestIteration = 50e-9;
// Portable code that is this much faster than native code is skipping the work.
constexpr double kSkippedWorkRatio = 5;
constexpr int kProbes = 4;
// If iterations have a limit, a probe is abandoned after this many seconds and a few of the
// longest.
constexpr double kProbePatience = 1;
// A program whose iteration takes longer gets at most this many samples.
constexpr double kSlowIteration = 0.15;
constexpr unsigned kSlowSamples = 3;

std::uint64_t iterations_for(double iteration_time, const Settings& settings) {
  return static_cast<std::uint64_t>(
      std::clamp(std::round(settings.sample_time / iteration_time), 1.0, 1e9));
}

// The best of a few samples, each with the count that the ones before suggest.
Observation probe(const Program& program, const Runnable& runnable, const std::string& expected,
                  const Sampler& sampler, const Settings& settings) {
  const double timeout = runnable.runtime->info.native && std::isfinite(settings.longest_iteration)
                             ? kProbePatience + 8 * settings.longest_iteration
                             : settings.timeout;
  Request request = {&program, 1, expected};
  Observation best;
  for (int i = 0; i < kProbes; ++i) {
    const Observation next = sampler.sample(runnable, {&request, 1}, timeout)[0];
    if (!next.verdict.ok()) return next;
    if (i == 0 || next.sample.time < best.sample.time) best = next;
    if (best.sample.time > std::min(4 * settings.longest_iteration, 2 * kSlowIteration)) break;
    request = {&program, iterations_for(best.sample.time, settings), best.answer};
  }
  return best;
}

std::string describe_failure(const Runnable& runnable, const Verdict& verdict) {
  return fmt::format("{}: {}: {}", runnable.runtime->info.name, status_name(verdict.status),
                     verdict.reason);
}

}  // namespace

ProgramResult calibrate(const Program& program, const Runnable& baseline,
                        const std::optional<Runnable>& portable, const Sampler& sampler,
                        const Settings& settings) {
  ProgramResult result = {
      .group = program.group, .name = program.name, .uncounted = program.uncounted};
  const auto leave_out = [&result](std::string reason) {
    result.left_out = std::move(reason);
    return result;
  };
  const Request once = {&program, 0};
  const Observation first = program.loops
                                ? probe(program, baseline, "", sampler, settings)
                                : sampler.sample(baseline, {&once, 1}, settings.timeout)[0];
  const std::string too_long =
      fmt::format("one iteration takes more than {:g} ms", settings.longest_iteration * 1e3);
  const auto was_cut_short = [&](const Observation& observation) {
    return observation.verdict.status == Status::TimedOut &&
           std::isfinite(settings.longest_iteration);
  };
  if (program.loops && was_cut_short(first)) return leave_out(too_long);
  if (!first.verdict.ok()) return leave_out(describe_failure(baseline, first.verdict));
  result.answer = first.answer;
  if (!program.loops) return result;

  double time = first.sample.time;
  if (time > settings.longest_iteration) return leave_out(too_long);
  if (time < kShortestIteration) {
    return leave_out(
        fmt::format("one iteration takes less than {:g} ns", kShortestIteration * 1e9));
  }
  if (portable) {
    const Observation second = probe(program, *portable, first.answer, sampler, settings);
    if (was_cut_short(second)) return leave_out(too_long);
    if (!second.verdict.ok()) return leave_out(describe_failure(*portable, second.verdict));
    if (second.sample.time * kSkippedWorkRatio < time) {
      return leave_out("without native instructions it skips its work");
    }
    time = std::max(time, second.sample.time);
    if (time > settings.longest_iteration) return leave_out(too_long);
  }
  result.iterations = iterations_for(time, settings);
  if (time > kSlowIteration) {
    result.stride = (settings.repetitions + kSlowSamples - 1) / kSlowSamples;
  }
  return result;
}

}  // namespace smelt::bench
