// Reads the processor and its features from the command that the compiler's driver would run.
#include "targets/launcher.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace smelt::targets {
namespace {

struct PlannedCpu {
  std::string name;
  Words flags;
};

PlannedCpu clang_cpu(const Words& words) {
  PlannedCpu cpu;
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    if (words[i] == "-target-cpu") cpu.name = words[i + 1];
    if (words[i] == "-target-feature") {
      append(cpu.flags, {"-Xclang=" + words[i], "-Xclang=" + words[i + 1]});
    }
  }
  return cpu;
}

PlannedCpu gcc_cpu(const Words& words) {
  PlannedCpu cpu;
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    const std::string& word = words[i];
    if (word.starts_with("-march=") || word.starts_with("-mcpu=")) {
      cpu.name = word.substr(word.find('=') + 1);
    }
    if (word.starts_with("-m") || word.starts_with("--param=")) cpu.flags.push_back(word);
    if (word == "--param") cpu.flags.push_back("--param=" + words[i + 1]);
  }
  return cpu;
}

PlannedCpu planned_cpu(Family family, std::string_view plan) {
  for (const std::string_view line : split(plan, '\n')) {
    if (!line.starts_with(' ') || line.find("cc1") == std::string_view::npos) continue;
    PlannedCpu cpu =
        family == Family::Gcc ? gcc_cpu(split_words(line)) : clang_cpu(split_words(line));
    if (!cpu.name.empty() && cpu.name != "native") return cpu;
  }
  throw Error("--launcher needs the name of this processor, and the C compiler does not give it");
}

}  // namespace

bool names_native_cpu(std::string_view flag) {
  return flag == "-march=native" || flag == "-mcpu=native" || flag == "-mtune=native";
}

Words portable_flags(const Words& flags, Family family, std::string_view plan) {
  const PlannedCpu cpu =
      std::ranges::any_of(flags, names_native_cpu) ? planned_cpu(family, plan) : PlannedCpu{};
  Words result;
  for (const std::string& flag : flags) {
    if (names_native_cpu(flag)) {
      result.push_back(flag.substr(0, flag.find('=') + 1) + cpu.name);
    } else if (!result.empty() && result.back() == "-mllvm" && flag.starts_with("-x")) {
      // Launchers would take it for the choice of a language. LLVM accepts two dashes too.
      result.push_back('-' + flag);
    } else {
      result.push_back(flag);
    }
  }
  append(result, cpu.flags);
  return result;
}

}  // namespace smelt::targets
