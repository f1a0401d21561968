// Results as JSON. docs/benchmarks.md describes the format.
#include "bench/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "support/error.h"

namespace smelt::bench {

using Json = nlohmann::json;

namespace {

constexpr std::string_view kFormatName = "smelt-bench";
constexpr int kFormatVersion = 1;
constexpr std::size_t kSizeLimit = std::size_t{256} << 20;
constexpr int kDepthLimit = 16;
constexpr std::array<std::string_view, 6> kStatusNames = {"ok",     "missing",      "unsupported",
                                                          "failed", "wrong answer", "timed out"};

void check_samples(const Results& results) {
  for (const ProgramResult& program : results.programs) {
    if (program.stride == 0) throw Error(fmt::format("the stride of {} is zero", program.name));
    const std::uint64_t count =
        (std::uint64_t{results.repetitions} + program.stride - 1) / program.stride;
    for (const auto& [row, cell] : program.cells) {
      const bool whole = cell.samples.size() == (cell.verdict.ok() ? count : 0);
      if (!whole || std::ranges::any_of(cell.samples, [](auto& s) { return s.time <= 0; })) {
        throw Error(fmt::format("the samples of {} on {} are damaged", program.name, row.runtime));
      }
    }
  }
}

}  // namespace

std::string_view status_name(Status status) {
  return kStatusNames.at(static_cast<std::size_t>(status));
}

// nlohmann_json finds these by argument-dependent look-up.
// NOLINTBEGIN(misc-use-internal-linkage)
void to_json(Json& json, Status status) { json = status_name(status); }

void from_json(const Json& json, Status& status) {
  const auto* name = std::ranges::find(kStatusNames, json.get<std::string>());
  if (name == kStatusNames.end()) throw Error("unknown status " + json.dump());
  status = static_cast<Status>(name - kStatusNames.begin());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verdict, status, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Usage, wall, cpu, peak_memory)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, time, process, sharers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Row, runtime, build)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cell, verdict, samples)

// These two have fields that a file may lack.
void to_json(Json& json, const ProgramResult& program) {
  json = {{"group", program.group},           {"name", program.name},
          {"iterations", program.iterations}, {"answer", program.answer},
          {"left_out", program.left_out},     {"cells", program.cells},
          {"uncounted", program.uncounted},   {"stride", program.stride}};
}

void from_json(const Json& json, ProgramResult& program) {
  program = {
      json.at("group"),    json.at("name"),  json.at("iterations"),       json.at("answer"),
      json.at("left_out"), json.at("cells"), json.value("uncounted", ""), json.value("stride", 1U)};
}

void to_json(Json& json, const RuntimeInfo& runtime) {
  json = {{"name", runtime.name},       {"version", runtime.version}, {"note", runtime.note},
          {"verdict", runtime.verdict}, {"native", runtime.native},   {"peer", runtime.peer}};
}

void from_json(const Json& json, RuntimeInfo& runtime) {
  runtime = {json.at("name"),    json.at("version"), json.at("note"),
             json.at("verdict"), json.at("native"),  json.value("peer", "")};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Compilation, row, module, usage, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Results, context, baseline, builds, runtimes, programs,
                                   compilations, repetitions, duration)
// NOLINTEND(misc-use-internal-linkage)

void use_medians(Results& results) {
  results.context["statistic"] = "median";
  for (ProgramResult& program : results.programs) {
    for (auto& entry : program.cells) entry.second.by_median = true;
  }
}

bool uses_medians(const Results& results) {
  const auto found = results.context.find("statistic");
  return found != results.context.end() && found->second == "median";
}

std::string to_json(const Results& results) {
  Json json = results;
  json["format"] = kFormatName;
  json["version"] = kFormatVersion;
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Results read_results(const fs::path& path) {
  const std::string text = read_file(path, kSizeLimit);
  try {
    const Json json = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
      if (depth > kDepthLimit) throw Error("nested too deeply");
      return true;
    });
    if (!json.is_object() || json.value("format", "") != kFormatName) {
      throw Error("not a file that `smelt bench --json` wrote");
    }
    if (json.at("version") != kFormatVersion) {
      throw Error(fmt::format("it has format version {}, and this smelt reads version {}",
                              json.at("version").dump(), kFormatVersion));
    }
    Results results = json.get<Results>();
    check_samples(results);
    if (uses_medians(results)) use_medians(results);
    return results;
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // begins "[json.exception.KIND.ID] "
    throw Error(fmt::format("{}: not benchmark results: {}", path.native(),
                            message.substr(message.find(' ') + 1)));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path.native(), error.what()));
  }
}

}  // namespace smelt::bench
