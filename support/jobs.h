// Running independent jobs on several threads.
#pragma once

#include <cstddef>
#include <functional>

namespace smelt {

// The number of processors that this process may use.
unsigned available_cores();

// How many children this process can run at once, within its limit on open files.
unsigned most_children();

// Calls `job(0)` to `job(count - 1)`, started in that order on at most `threads` threads. After a
// job throws no other starts, and the exception is rethrown once the running ones have ended.
void run_jobs(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& job);

}  // namespace smelt
