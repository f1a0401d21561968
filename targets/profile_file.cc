#include "targets/profile_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "support/error.h"

namespace smelt::targets {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kFormatName = "smelt-profile";
constexpr int kFormatVersion = 1;
constexpr std::size_t kSizeLimit = std::size_t{1} << 30;
constexpr int kDepthLimit = 8;

Json parse(const std::string& text) {
  if (text.starts_with("version https://git-lfs"))
    throw Error("this is a Git LFS pointer, not the profile; fetch that with `git lfs pull`");
  const auto limit_depth = [](int depth, Json::parse_event_t, const Json&) {
    return depth <= kDepthLimit;
  };
  Json json = Json::parse(text, limit_depth, false);
  if (!json.is_object() || json["format"] != kFormatName) {
    throw Error(text.find(kFormatName) == std::string::npos
                    ? "this is not a profile; `smelt profile` makes one"
                    : "the profile is cut short or damaged; make it again with `smelt profile`");
  }
  if (json["version"] != kFormatVersion) {
    throw Error(fmt::format("the profile has version {}, and this smelt reads version {}",
                            json["version"].dump(), kFormatVersion));
  }
  return json;
}

void add_function(Profile& profile, const std::string& key, const Json& numbers) {
  std::uint64_t fingerprint = 0;
  const char* end = key.data() + key.size();
  const std::from_chars_result read = std::from_chars(key.data(), end, fingerprint, 16);
  if (read.ec != std::errc() || read.ptr != end || !numbers.is_array() || numbers.empty() ||
      !std::ranges::all_of(numbers, &Json::is_number_unsigned)) {
    throw Error(fmt::format("the profile is damaged at the function \"{}\"", key));
  }
  const auto counts = numbers.get<std::vector<std::uint64_t>>();
  add_to(profile, fingerprint, {counts[0], {counts.begin() + 1, counts.end()}});
}

}  // namespace

// A line for each function, so that version control shows what changed.
std::string profile_text(const Profile& profile) {
  std::vector<std::string> lines;
  for (const auto& [fingerprint, function] : profile) {
    lines.push_back(fmt::format("\n\"{:016x}\": [{}{}{}]", fingerprint, function.work,
                                function.ways.empty() ? "" : ",", fmt::join(function.ways, ",")));
  }
  return fmt::format("{{\"format\": \"{}\", \"version\": {}, \"functions\": {{{}\n}}}}\n",
                     kFormatName, kFormatVersion, fmt::join(lines, ","));
}

void read_profile(const fs::path& path, Profile& profile) {
  const std::string text = read_file(path, kSizeLimit);
  try {
    Json json = parse(text);
    if (!json["functions"].is_object()) throw Error("the profile has no list of functions");
    for (const auto& [key, numbers] : json["functions"].items())
      add_function(profile, key, numbers);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path.native(), error.what()));
  }
}

}  // namespace smelt::targets
