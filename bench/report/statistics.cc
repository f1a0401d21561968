// A mean's error comes from a bootstrap over whole repetitions, since a slow spell of the machine
// touches many programs at once. A resampled minimum can only rise, so the bootstrap gives the
// width of the interval and the measured value stays its centre. Slow programs have fewer samples,
// and programs with the same number are resampled together.
#include "bench/report/statistics.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <vector>

namespace smelt::bench {
namespace {

constexpr double kNormal95 = 1.96;
constexpr int kResamples = 200;
// More than kNormal95: a report compares many pairs, and one lucky sample can move a minimum.
constexpr double kSureErrors = 3;

// For each number of samples that a cell may have, which of them to use.
using Draw = std::map<std::size_t, std::vector<std::size_t>>;

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double standard_deviation(const std::vector<double>& values) {
  if (values.size() < 2) return 0;
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

double time_among(const Cell* cell, std::span<const std::size_t> repetitions) {
  if (cell == nullptr) return 1;
  std::vector<double> times;
  for (const std::size_t i : repetitions) times.push_back(cell->samples[i].time);
  std::ranges::sort(times);
  if (!cell->by_median) return times.front();
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

double mean_logarithm(std::span<const CellRatio> ratios, const Draw& draw) {
  double sum = 0;
  for (const auto& [numerator, denominator] : ratios) {
    const std::vector<std::size_t>& repetitions = draw.at(numerator->samples.size());
    sum += std::log(time_among(numerator, repetitions) / time_among(denominator, repetitions));
  }
  return sum / static_cast<double>(ratios.size());
}

}  // namespace

double Estimate::low() const { return value * std::exp(-kNormal95 * spread); }
double Estimate::high() const { return value * std::exp(kNormal95 * spread); }

Estimate operator/(const Estimate& a, const Estimate& b) {
  return {a.value / b.value, std::hypot(a.spread, b.spread)};
}

bool is_beyond_noise(const Estimate& ratio, double floor) {
  const double size = std::abs(std::log(ratio.value));
  return size > std::log1p(floor) && size > kSureErrors * ratio.spread;
}

double time_of(const Cell& cell) {
  std::vector<std::size_t> all(cell.samples.size());
  std::iota(all.begin(), all.end(), 0);
  return time_among(&cell, all);
}

double coefficient_of_variation(const Cell& cell) {
  std::vector<double> times(cell.samples.size());
  std::ranges::transform(cell.samples, times.begin(), &Sample::time);
  return standard_deviation(times) / mean(times);
}

Estimate mean_ratio(std::span<const CellRatio> ratios) {
  Draw draw;
  for (const CellRatio& ratio : ratios) {
    std::vector<std::size_t>& repetitions = draw[ratio.numerator->samples.size()];
    repetitions.resize(ratio.numerator->samples.size());
    std::iota(repetitions.begin(), repetitions.end(), 0);
  }
  const double value = std::exp(mean_logarithm(ratios, draw));
  if (draw.rbegin()->first < 2) return {value, NAN};

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): one file gives one report
  std::vector<double> resampled(kResamples);
  for (double& logarithm : resampled) {
    for (auto& [count, repetitions] : draw) {
      for (std::size_t& i : repetitions) i = random() % count;
    }
    logarithm = mean_logarithm(ratios, draw);
  }
  return {value, standard_deviation(resampled)};
}

}  // namespace smelt::bench
