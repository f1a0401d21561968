// Wasmtime's options come in groups, as `-W NAME[=VALUE],...`. Each is one of smelt's own by
// another name, or asks for what smelt does anyway. All others are refused, so that none is ever
// ignored.
#include "cli/wasmtime.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include "support/error.h"
#include "support/text.h"

namespace smelt::cli {
namespace {

// The switches of a group that are fixed in smelt, and those that make no difference to a guest.
struct Fixed {
  char group;
  std::string_view on, off, either;
};

constexpr Fixed kFixed[] = {
    {'W',
     "all-proposals branch-hinting bulk-memory custom-page-sizes exceptions extended-const "
     "function-references gc gc-support "
     "legacy-exceptions memory64 multi-memory multi-value reference-types relaxed-simd "
     "shared-memory simd tail-call "
     "threads unknown-exports-allow wide-arithmetic",
     "component-model component-model-async nan-canonicalization "
     "relaxed-simd-deterministic "
     "shared-everything-threads stack-switching trap-on-grow-failure unknown-imports-default "
     "unknown-imports-trap wmemcheck",
     "epoch-interruption"},
    {'S', "cli common inherit-stderr inherit-stdin inherit-stdout preview0 threads",
     "allow-ip-name-lookup config http inherit-env inherit-network keyvalue listenfd nn p3 tcp tls "
     "udp",
     "preview2"},
    {'C', "cache parallel-compilation", "", "inlining native-unwind-info"},
    {'D', "", "debug-info guest-debug log-to-files", "address-map"},
    {'O', "", "pooling-allocator", "memory-init-cow table-lazy-init"},
};

// Those with a value that a run option takes.
struct Synonym {
  char group;
  std::string_view name;
  const char* run_option;
};

constexpr Synonym kSynonyms[] = {
    {'W', "max-wasm-stack", "--max-stack"},
    {'W', "max-memory-size", "--max-memory"},
    {'W', "max-table-elements", "--max-table-elements"},
    {'W', "timeout", "--timeout"},
    {'S', "tcplisten", "--listen"},
};

struct Setting {
  char group;
  std::string_view name;
  std::optional<std::string_view> value;

  [[nodiscard]] bool is(char its_group, std::string_view its_name) const {
    return group == its_group && name == its_name;
  }
  [[nodiscard]] bool is_on() const {
    return !value || value == "y" || value == "yes" || value == "true";
  }
  [[nodiscard]] bool is_off() const { return value == "n" || value == "no" || value == "false"; }
  [[nodiscard]] bool is_among(std::string_view names) const {
    return !name.empty() && std::ranges::count(split(names, ' '), name) != 0;
  }
};

// Wasmtime's numbers may have underscores, and may be hexadecimal.
std::string plain_number(std::string_view value) {
  std::string text(value);
  std::erase(text, '_');
  if (!text.starts_with("0x")) return text;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data() + 2, text.data() + text.size(), number, 16);
  return error == std::errc() && *end == '\0' ? std::to_string(number) : text;
}

// Returns false if it is none of smelt's own options.
bool honour(const Setting& it, ProgramOptions& options) {
  for (const Synonym& synonym : kSynonyms) {
    if (!it.is(synonym.group, synonym.name) || !it.value) continue;
    options.run.add({synonym.run_option, plain_number(*it.value)});
    return true;
  }
  if (it.is('W', "unknown-imports-trap") && it.is_on()) {
    options.run.add({"--trap-unknown-imports"});
  } else if (it.is('S', "inherit-env") && it.is_on()) {
    options.run.add({"--inherit-env"});
  } else if (it.is('S', "threads") && it.is_off()) {
    options.run.add({"--max-threads", "0"});
  } else if (it.is('D', "debug-info") && it.is_on()) {
    options.compiler.debug = true;
  } else if (it.is('C', "parallel-compilation") && it.is_off()) {
    options.compiler.jobs = 1;
  } else if (it.is('C', "compiler") && (it.value == "winch" || it.value == "cranelift")) {
    options.tier.quick = it.value == "winch";
  } else if (it.is('O', "opt-level") && it.value && it.value->size() == 1 &&
             it.value->find_first_of("012s") == 0) {
    options.tier.quick = it.value == "0";
  } else {
    return false;
  }
  return true;
}

// Whether an earlier setting has made smelt do what this one turns off.
bool contradicts(const Setting& it, const ProgramOptions& options) {
  const auto has = [&](const char* word) {
    return std::ranges::count(options.run.words(), word) != 0;
  };
  return (it.is('S', "inherit-env") && has("--inherit-env")) ||
         (it.is('W', "unknown-imports-trap") && has("--trap-unknown-imports"));
}

void apply(char group, std::string_view text, ProgramOptions& options) {
  const std::size_t equals = text.find('=');
  Setting it = {group, text.substr(0, equals)};
  if (equals != std::string_view::npos) it.value = text.substr(equals + 1);
  if (honour(it, options)) return;
  const Fixed& fixed = *std::ranges::find(kFixed, group, &Fixed::group);
  const bool is_so = (it.is_on() && it.is_among(fixed.on)) ||
                     (it.is_off() && it.is_among(fixed.off)) ||
                     ((it.is_on() || it.is_off()) && it.is_among(fixed.either));
  if (is_so && !contradicts(it, options)) return;
  throw UsageError(
      fmt::format("smelt cannot do what -{} {} asks of Wasmtime", group, printable(text)));
}

}  // namespace

void add_wasmtime_options(Parser& parser, ProgramOptions& options) {
  const auto group = [&options](char letter) {
    return [&options, letter](const std::string& list) {
      for (const std::string_view text :
           split(std::string_view(list).substr(list.starts_with('=') ? 1 : 0), ','))
        apply(letter, text, options);
    };
  };
  parser.group("As in Wasmtime");
  parser.option("-W,--wasm", "NAME[=VALUE]", "Features and limits, such as max-wasm-stack=N",
                group('W'));
  parser.option("-S,--wasi", "NAME[=VALUE]", "Grants, such as inherit-env", group('S'));
  parser.option("-C,--codegen", "NAME[=VALUE]", "Compilation, such as compiler=winch for --quick",
                group('C'));
  parser.option("-D,--debug", "NAME[=VALUE]", "Debugging, such as debug-info for -g", group('D'));
  parser.option("--optimize", "NAME[=VALUE]",
                "Optimisation, such as opt-level=0 for --quick; also -O", group('O'));
  options.tier.take_other = group('O');
}

}  // namespace smelt::cli
