// The C++ library's containers and strings, at work on the lines of a text.

#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

extern "C" {
#include "corpus.h"
#include "driver.h"
}

namespace {

constexpr int kLines = 4000;
constexpr int kWordsInLine = 10;
constexpr int kEvents = 40000;

using Line = std::vector<std::string>;
std::vector<Line> text;

uint64_t mix(uint64_t digest, const std::string& string) {
  return corpus_digest(digest, string.data(), string.size());
}

uint64_t index_words() {
  std::map<std::string, std::vector<int>> lines_of;
  for (int i = 0; i < kLines; ++i) {
    for (const std::string& word : text[i]) lines_of[word].push_back(i);
  }
  uint64_t digest = 0;
  for (const auto& [word, lines] : lines_of) {
    digest = bench_mix(mix(digest, word), lines[lines.size() / 2]);
  }
  return digest;
}

// A hash table's order depends on the size of a pointer, so the pairs are sorted.
uint64_t rank_pairs() {
  std::unordered_map<std::string, int> counts;
  for (const Line& line : text) {
    for (size_t i = 1; i < line.size(); ++i) ++counts[line[i - 1] + ' ' + line[i]];
  }
  std::vector<std::pair<std::string, int>> ranked(counts.begin(), counts.end());
  std::ranges::sort(ranked, [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  });
  std::string report;
  for (const auto& [pair, count] : ranked) report += pair + ": " + std::to_string(count) + '\n';
  return mix(0, report);
}

// An order book: offers arrive, and a buyer takes the nearest.
uint64_t trade() {
  std::map<uint32_t, uint32_t> offered_at;
  std::unordered_map<uint32_t, uint32_t> bought_by;
  std::vector<uint32_t> prices;
  uint64_t seed = 2;
  for (int i = 0; i < kEvents; ++i) {
    const uint64_t random = bench_random(&seed);
    const auto price = static_cast<uint32_t>(random >> 32) % 20000;
    const auto trader = static_cast<uint32_t>(random >> 8) % 5000;
    if (random % 8 < 5) {
      offered_at[price] += 1 + trader % 9;
    } else if (const auto offer = offered_at.lower_bound(price); offer != offered_at.end()) {
      bought_by[trader] += offer->second;
      prices.push_back(offer->first);
      offered_at.erase(offer);
    }
  }
  std::ranges::sort(prices);
  uint64_t digest = corpus_digest(0, prices.data(), prices.size() * sizeof prices[0]);
  for (const auto& [trader, amount] : bought_by) digest += bench_mix(trader, amount);
  return digest;
}

void prepare() {
  uint64_t seed = 1;
  text.assign(kLines, Line(kWordsInLine));
  for (Line& line : text) {
    for (std::string& word : line) word = corpus_word(&seed);
  }
}

uint64_t iterate() {
  uint64_t digest = 0;
  for (const auto part : {index_words, rank_pairs, trade}) digest = bench_mix(digest, part());
  return digest;
}

}  // namespace

const BenchProgram bench_programs[] = {{"libcxx", prepare, iterate, nullptr}, {}};
