// Mutates the text of the project's modules. wabt encodes text without validating it, so it could
// crash, or turn something invalid into something valid. wasm-tools must accept all that smelt
// does.
#include <fmt/format.h>

#include <regex>

#include "tests/verdicts/run.h"
#include "translator/read/text.h"

namespace smelt::verdicts {

namespace {

// By the specification an empty list of results stands for nothing, even after `(type ...)`. And
// wabt has always let a segment that names its table leave out `func`, which has only one meaning.
bool is_stricter(const Verdict& verdict, const std::string& text) {
  if (verdict.reason.starts_with("error: inline function type doesn't match"))
    return text.find("(result )") != std::string::npos;
  return verdict.reason.starts_with("error: unexpected token, expected one of: `funcref`") &&
         std::regex_search(text, std::regex(R"(\(elem [^()]*\(table [^()]*\) \([^()]*\) [$0-9)])"));
}

}  // namespace

void run_texts(Run& run) {
  std::uint64_t accepted = 0;
  for (std::uint64_t seed = run.options.seed; seed - run.options.seed < run.options.texts; ++seed) {
    differential::Random random(seed);
    Words words = random.among(run.scripts);
    do {
      mutate(words, random.among(run.scripts), random);
    } while (words.size() > 3 && random.one_in(6));
    const std::string text = join(words);

    std::string fault;
    Run::watch(text);
    try {
      read::decode_text(text, {});
      ++accepted;
      if (const Verdict verdict = run.arbitrate(text);
          !verdict.accepts() && !is_stricter(verdict, text))
        fault = "smelt accepts it, and wasm-tools does not: " + verdict.reason;
    } catch (const std::exception& error) {
      if (class_of(error) == ErrorClass::Internal)
        fault = fmt::format("smelt fails: {}", error.what());
    }
    Run::watch({});
    fault.empty() ? void(++run.passed) : run.fail(seed, text, fault);
  }
  fmt::print("{:>8} text modules\n{:>8} accepted\n", run.options.texts, accepted);
}

}  // namespace smelt::verdicts
