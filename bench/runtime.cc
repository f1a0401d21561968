// The runtimes file is INI: [name] sections of `key = value` lines. An indented line continues the
// one before, and commands are split into words as a shell would, with no expansion.
//
// The INI libraries do not read this format. inih reports a continuation line exactly as it reports
// a repeated key, and here one lengthens a command while the other adds a command. It also takes
// the second of two indented keys for a continuation. SimpleIni drops continuation lines, and
// merges a section that is opened twice.
#include "bench/runtime.h"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <set>

#include "bench/selection.h"
#include "bench/workload.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/text.h"

namespace smelt::bench {
namespace {

constexpr std::size_t kFileSizeLimit = 1 << 20;
constexpr Seconds kVersionTimeout{30};
constexpr std::array<std::string_view, 12> kPlaceholders = {
    "args",   "artifact", "cc",      "data",  "module", "options",
    "prefix", "program",  "scratch", "simde", "smelt",  "training"};

// Replaces each {name} in `word`. A shell's ${name} is left alone.
template <typename Lookup>
std::string substitute(std::string_view word, const Lookup& value_of) {
  std::string result;
  for (std::size_t i = 0; i < word.size(); ++i) {
    const std::size_t end = word[i] == '{' && (i == 0 || word[i - 1] != '$')
                                ? word.find_first_not_of("abcdefghijklmnopqrstuvwxyz", i + 1)
                                : std::string_view::npos;
    if (end != std::string_view::npos && end > i + 1 && word[end] == '}') {
      result += value_of(word.substr(i + 1, end - i - 1));
      i = end;
    } else {
      result += word[i];
    }
  }
  return result;
}

Words parse_words(std::string_view value) {
  Words words = split_words(value);
  for (const std::string& word : words) {
    substitute(word, [](std::string_view name) {
      if (std::ranges::count(kPlaceholders, name) == 0) {
        throw Error(fmt::format("unknown placeholder {{{}}}", name));
      }
      return "";
    });
  }
  return words;
}

bool parse_switch(std::string_view value) {
  if (value != "yes" && value != "no") throw Error(fmt::format("'{}' is not yes or no", value));
  return value == "yes";
}

unsigned parse_milliseconds(std::string_view value) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  if (error != std::errc() || end != value.data() + value.size()) {
    throw Error(fmt::format("'{}' is not a whole number of milliseconds", value));
  }
  return number;
}

struct Line {
  std::size_t number;
  std::string text;
};

// Without comments and blank lines, and with continuations joined.
std::vector<Line> logical_lines(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<Line> lines;
  std::size_t number = 0;
  std::size_t indent = 0;
  for (const std::string_view raw : split(text, '\n')) {
    ++number;
    const std::string_view line = trim(raw);
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    const auto depth = static_cast<std::size_t>(line.data() - raw.data());
    if (!lines.empty() && depth > indent && !lines.back().text.starts_with('[')) {
      lines.back().text += fmt::format(" {}", line);
    } else {
      lines.push_back({number, std::string(line)});
      indent = depth;
    }
  }
  return lines;
}

class Reader {
 public:
  explicit Reader(std::vector<Runtime>& runtimes) : runtimes_(&runtimes) {}

  void take(std::string_view line) {
    const std::size_t equals = line.find('=');
    if (line.starts_with('[') && line.ends_with(']')) {
      open_section(std::string(trim(line.substr(1, line.size() - 2))));
    } else if (equals == std::string_view::npos) {
      throw Error("expected [name] or key = value");
    } else {
      set(std::string(trim(line.substr(0, equals))), trim(line.substr(equals + 1)));
    }
  }

 private:
  Runtime* find(std::string_view name) {
    const auto found = std::ranges::find(*runtimes_, name, &Runtime::name);
    return found == runtimes_->end() ? nullptr : &*found;
  }

  void open_section(const std::string& name) {
    if (name.empty() || name.find(',') != std::string::npos) {
      throw Error("a runtime needs a name, with no comma in it");
    }
    current_ = find(name);
    if (current_ == nullptr) current_ = &runtimes_->emplace_back(Runtime{.name = name});
    keys_.clear();
  }

  void copy_from(std::string_view name) {
    const Runtime* model = find(name);
    if (model == nullptr || model == current_) {
      throw Error(fmt::format("there is no earlier runtime named '{}'", name));
    }
    if (keys_.size() > 1) throw Error("`like` must come first in its section");
    Runtime copy = *model;
    copy.name = current_->name;
    copy.by_default = true;
    copy.peer.clear();
    *current_ = std::move(copy);
  }

  void set(const std::string& key, std::string_view value) {
    if (current_ == nullptr) {
      if (key != "format") throw Error(fmt::format("'{}' comes before any [name]", key));
      if (value != "1") throw Error(fmt::format("this smelt reads format 1, not {}", value));
      return;
    }
    static const std::map<std::string_view, Words Runtime::*> word_lists = {
        {"program", &Runtime::program}, {"version", &Runtime::version},
        {"run", &Runtime::run},         {"options", &Runtime::options},
        {"depends", &Runtime::depends}, {"environment", &Runtime::environment},
        {"builds", &Runtime::builds},   {"lacks", &Runtime::lacks}};
    // The keys that can be repeated replace what was inherited, and then add to it.
    const bool first = keys_.insert(key).second;
    if (const auto list = word_lists.find(key); list != word_lists.end()) {
      current_->*list->second = parse_words(value);
    } else if (key == "compile") {
      if (first) current_->compile.clear();
      if (!value.empty()) current_->compile.push_back(parse_words(value));
    } else if (key == "unsupported") {
      if (first) current_->unsupported.clear();
      if (!value.empty()) current_->unsupported.emplace_back(value);
    } else if (key == "like") {
      copy_from(value);
    } else if (key == "peer") {
      current_->peer = value;
    } else if (key == "architecture") {
      current_->architecture = value;
    } else if (key == "note") {
      current_->note = value;
    } else if (key == "warmup") {
      current_->warmup_ms = parse_milliseconds(value);
    } else if (key == "batch") {
      current_->batch = parse_switch(value);
    } else if (key == "default") {
      current_->by_default = parse_switch(value);
    } else {
      throw Error(fmt::format("unknown key '{}'", key));
    }
  }

  std::vector<Runtime>* runtimes_;
  Runtime* current_ = nullptr;
  std::set<std::string> keys_;
};

fs::path require_program(const std::string& name) {
  const std::optional<fs::path> path = find_program(name);
  if (!path) throw Error(name + " was not found");
  return *path;
}

void require_architecture(const std::string& name) {
  utsname system{};
  if (!name.empty() && uname(&system) == 0 && name != system.machine) {
    throw Error("it is only for " + name);
  }
}

// The hash of a file, or of a program on PATH. Any other word, such as an option in {cc}, stands
// for itself.
std::string identify(const std::string& word) {
  std::error_code absent;
  const std::optional<fs::path> file =
      fs::is_regular_file(word, absent) ? std::optional<fs::path>(word) : find_program(word);
  return file ? content_hash(read_file(*file)) : word;
}

void locate(InstalledRuntime& runtime) {
  const Runtime& description = runtime.description;
  require_architecture(description.architecture);
  Variables& variables = runtime.variables;
  variables["options"] = description.options;
  if (Words program = expand(description.program, variables); !program.empty()) {
    program[0] = require_program(program[0]);
    const fs::path real = fs::canonical(program[0]);
    variables["prefix"] = {real.parent_path().parent_path()};
    variables["program"] = program;
    runtime.identity += fmt::format("{}\n", fs::file_size(real));
  }
  std::vector<Words> commands = description.compile;
  commands.push_back(description.run);
  for (const Words& command : commands) {
    if (command[0].find('{') == std::string::npos) require_program(command[0]);
  }
  if (!description.version.empty()) {
    runtime.info.version = ask_version(expand(description.version, variables));
  }
  commands.pop_back();
  commands.insert(commands.end(), {description.options, description.environment});
  for (const Words& command : commands) runtime.identity += join_words(command) + '\n';
  for (const std::string& file : expand(description.depends, variables)) {
    runtime.identity += identify(file) + '\n';
  }
  runtime.identity += runtime.info.version;
}

}  // namespace

void read_runtimes(const fs::path& path, std::vector<Runtime>& runtimes) {
  Reader reader(runtimes);
  for (const Line& line : logical_lines(read_file(path, kFileSizeLimit))) {
    try {
      reader.take(line.text);
    } catch (const Error& error) {
      throw Error(fmt::format("{}:{}: {}", path.native(), line.number, error.what()));
    }
  }
  for (const Runtime& runtime : runtimes) {
    if (runtime.run.empty()) {
      throw Error(fmt::format("{}: [{}] has no `run` command", path.native(), runtime.name));
    }
  }
}

std::vector<Runtime> select_runtimes(std::vector<Runtime> runtimes, const Words& patterns) {
  keep_matching(runtimes, patterns.empty() ? Words{"default"} : patterns, "runtime",
                [](const std::string& pattern, const Runtime& runtime) {
                  return pattern == "default" ? runtime.by_default : matches(pattern, runtime.name);
                });
  return runtimes;
}

Words expand(const Words& words, const Variables& variables) {
  const auto value_of = [&](std::string_view name) {
    const auto found = variables.find(name);
    if (found == variables.end()) throw Error(fmt::format("{{{}}} has no value here", name));
    return found->second;
  };
  Words result;
  for (const std::string_view word : words) {
    if (word.starts_with('{') && word.ends_with('}') &&
        std::ranges::count(kPlaceholders, word.substr(1, word.size() - 2)) != 0) {
      const Words value = value_of(word.substr(1, word.size() - 2));
      result.insert(result.end(), value.begin(), value.end());
      continue;
    }
    result.push_back(substitute(word, [&](std::string_view name) {
      const Words value = value_of(name);
      return value.size() == 1 && name != "cc" ? value[0] : join_words(value);
    }));
  }
  return result;
}

bool mentions(const std::vector<Words>& commands, std::string_view placeholder) {
  return std::ranges::any_of(commands, [&](const Words& command) {
    return join_words(command).find(placeholder) != std::string::npos;
  });
}

InstalledRuntime find_runtime(const Runtime& runtime, Variables common) {
  InstalledRuntime found = {runtime,
                            {.name = runtime.name, .note = runtime.note, .peer = runtime.peer},
                            std::move(common)};
  found.info.native = !runtime.builds.empty() && std::ranges::all_of(runtime.builds, is_native);
  try {
    locate(found);
  } catch (const Error& error) {
    found.info.verdict = {Status::Missing, error.what()};
  }
  return found;
}

std::string ask_version(const Words& command) {
  const ProcessResult result = run_process(command, {.timeout = kVersionTimeout});
  if (!result.ok()) {
    throw Error(fmt::format("asked for its version, it {}", result.ending()));
  }
  const std::string text = result.out + result.err;
  const std::string_view line = trim(split(trim(text), '\n')[0]);
  for (std::string_view word : split(line, ' ')) {
    if (word.starts_with('v')) word.remove_prefix(1);
    if (word.find('.') != std::string_view::npos && std::isdigit(word[0] & 0xff) != 0) {
      return std::string(word);
    }
  }
  return std::string(line);
}

}  // namespace smelt::bench
