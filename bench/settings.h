// How a run of the harness measures. Times are in seconds.
#pragma once

#include <cmath>

#include "support/file.h"

namespace smelt::bench {

struct Settings {
  unsigned repetitions = 16;  // kept, after one that is dropped
  double budget = 0;          // if not zero, no repetition starts that would end later than this
  double timeout = 60;
  double compile_timeout = 3600;
  double sample_time = 0.004;           // that a looping program's count is calibrated to, natively
  double longest_iteration = INFINITY;  // of a looping program, natively
  unsigned seed = 1;                    // of the shuffling
  unsigned jobs = 0;                    // compilers at once; zero for all cores
  bool quiet = false;                   // pin a core, and turn off address randomisation
  bool check_output = true;
  bool resume = true;
  fs::path directory;  // the guests' one folder; an empty temporary one if this is empty
  fs::path input = "/dev/null";
  fs::path cache;
  fs::path data;  // share/smelt/bench
};

}  // namespace smelt::bench
