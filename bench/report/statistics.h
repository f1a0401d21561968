// The statistics that reports use.
#pragma once

#include <span>

#include "bench/results.h"

namespace smelt::bench {

// A positive quantity, with the standard error of its logarithm.
struct Estimate {
  double value = 1;
  double spread = 0;  // NaN, as are both ends, if there was only one sample

  // The ends of the 95% confidence interval.
  [[nodiscard]] double low() const;
  [[nodiscard]] double high() const;
};

// Of two independent estimates.
Estimate operator/(const Estimate& a, const Estimate& b);

// A mean must differ by more than this, even if its interval is narrower: code layout alone can.
inline constexpr double kSmallestMeanChange = 0.02;

// Whether a ratio is surely not 1, and is further from it than the fraction `floor`.
bool is_beyond_noise(const Estimate& ratio, double floor);

// Both need at least one sample.
double time_of(const Cell& cell);
double coefficient_of_variation(const Cell& cell);

// Two cells of one program in one run. Without a denominator the ratio is to one second.
struct CellRatio {
  const Cell* numerator;
  const Cell* denominator = nullptr;
};

// The geometric mean of the ratios of times. There must be at least one.
Estimate mean_ratio(std::span<const CellRatio> ratios);

}  // namespace smelt::bench
