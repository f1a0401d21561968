// From results to a document: what a report says.
#pragma once

#include <string>

#include "bench/report/document.h"
#include "bench/report/scores.h"
#include "bench/results.h"

namespace smelt::bench {

struct ReportOptions {
  double noise = 0.05;           // of one program: more variation is marked, and less is a tie
  std::string rival = "wasm2c";  // the runtime that smelt is set against
};

// Its last section is the verdict.
Document make_report(const Results& results, const ReportOptions& options);

// smelt's ratios to the baselines, the rival and the other runtimes, and its worst programs.
Document compare_with_rival(const Results& results, const Scores& scores,
                            const ReportOptions& options);

// The group's programs that were measured but count in no mean, each with smelt's figures.
Section list_uncounted(const Results& results, const Scores& scores);

// How smelt stands against the best peer and native code: each group's means, then its best and
// worst programs. bench/update-docs.sh reads both tables by the names of their columns.
Document summarise(const Results& results, const std::vector<Scores>& groups);

// The same in one sentence.
Section give_verdict(const Results& results, const std::vector<Scores>& groups,
                     const ReportOptions& options);

struct Comparison {
  Document document;
  bool regressed = false;  // a mean is worse beyond noise, or a program that ran no longer does
};

Comparison compare_runs(const Results& before, const Results& after, const ReportOptions& options);

// "a, b, c".
std::string listed(const Words& names);

}  // namespace smelt::bench
