#include "tests/verdicts/words.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "support/file.h"

namespace smelt::verdicts {
namespace {

using differential::Random;

constexpr std::size_t kMostWords = 1500;

// Those that a careless encoder turns into small ones.
constexpr std::string_view kNumbers[] = {"0",
                                         "1",
                                         "2",
                                         "3",
                                         "9",
                                         "16",
                                         "32",
                                         "64",
                                         "111",
                                         "112",
                                         "256",
                                         "257",
                                         "65536",
                                         "65537",
                                         "0x80000000",
                                         "4294967294",
                                         "4294967295",
                                         "0x100000000",
                                         "0x100000001",
                                         "0x8000000000000000",
                                         "-1",
                                         "$unknown",
                                         "0xffffffffffffffff",
                                         "0x10000000000000000"};

// In these, # stands for one of those.
constexpr std::string_view kPhrases[] = {
    "#",
    "offset=#",
    "align=#",
    "(type #)",
    "(ref #)",
    "(ref null #)",
    "(param (ref null #))",
    "(local $new (ref #))",
    "(param $new i32)",
    "(result)",
    "(result i32)",
    "(item)",
    "(offset)",
    "(table #)",
    "(memory #)",
    "(memory i64 #)",
    "(memory 1 (pagesize #))",
    "(table # funcref)",
    "(start #)",
    "(tag (type #))",
    "(export \"new\" (func #))",
    "(elem declare func #)",
    "(elem funcref (item))",
    "(data (memory #) (i32.const 0))",
    "(block (type #))",
    "(loop (type #))",
    "(if (type #) (i32.const 0) (then))",
    "(try_table (catch # 0))",
    "try (type #) end",
    "try catch # end",
    "try delegate #",
    "(drop (ref.null #))",
    "(call_ref #)",
    "(drop (table.size #))",
    "(data.drop #)",
    "(elem.drop #)",
    "shared",
    "i64",
    "funcref",
    "(drop (i32.load8_u align=# (i32.const 0)))",
    "(@metadata.code.branch_hint \"\\01\")",
    "(drop (i8x16.extract_lane_u # (v128.const i64x2 0 0)))",
    "(drop (select (result) (i32.const 0) (i32.const 0) (i32.const 0)))"};

std::size_t length_of_word(std::string_view text) {
  if (text[0] == '(' || text[0] == ')') return 1;
  if (text[0] != '"') return text.find_first_of(" \t\r\n()");
  std::size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at + 1;
}

Words split(std::string_view text) {
  Words words;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with(";;")) {
      length = text.find('\n');
    } else if (text.starts_with("(;")) {
      length = std::min(text.find(";)"), text.size()) + 2;
    } else if (static_cast<unsigned char>(text[0]) > ' ') {
      length = length_of_word(text);
      words.emplace_back(text.substr(0, length));
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return words;
}

// The word at `start`, or the whole list that opens there.
std::span<const std::string> element_at(const Words& words, std::size_t start) {
  std::size_t end = start;
  for (int depth = 0; end < words.size() && (end == start || depth > 0); ++end)
    depth += words[end] == "(" ? 1 : words[end] == ")" ? -1 : 0;
  return std::span(words).subspan(start, end - start);
}

// Any element inside the module's own list.
std::size_t choose(const Words& words, Random& random) {
  while (true) {
    const std::size_t at = 2 + random.below(words.size() - 2);
    if (words[at] != ")" && words[at - 1] != "(") return at;
  }
}

bool is_index(const std::string& word) {
  return word[0] == '$' || (word[0] >= '0' && word[0] <= '9');
}

}  // namespace

std::vector<Words> modules_under(const std::vector<fs::path>& directories) {
  std::vector<fs::path> files;
  for (const fs::path& directory : directories) {
    for (const fs::path& file : fs::recursive_directory_iterator(directory)) {
      if (file.extension() == ".wat" || file.extension() == ".wast") files.push_back(file);
    }
  }
  std::ranges::sort(files);
  std::vector<Words> modules;
  for (const fs::path& file : files) {
    const Words words = split(read_file(file));
    for (std::size_t at = 0; at + 1 < words.size(); ++at) {
      if (words[at] != "(" || words[at + 1] != "module") continue;
      const auto module = element_at(words, at);
      const bool has_fields = std::ranges::count(module, "(") > 1;
      if (has_fields && module.size() <= kMostWords && module[2] != "definition")
        modules.emplace_back(module.begin(), module.end());
    }
  }
  return modules;
}

std::string join(const Words& words) {
  std::string text;
  for (const std::string& word : words) text += word == "(" ? word : word + ' ';
  return text;
}

void mutate(Words& words, const Words& donor, Random& random) {
  std::size_t at = choose(words, random);
  bool replaces = random.one_in(3);
  Words added;
  switch (random.below(8)) {
    case 0: replaces = true; break;
    case 1:
    case 2: {
      const Words& source = random.one_in(2) ? donor : words;
      const auto element = element_at(source, choose(source, random));
      added.assign(element.begin(), element.end());
      break;
    }
    case 3:
    case 4:
      for (int i = 0; i < 50 && !is_index(words[at]); ++i) at = choose(words, random);
      added.emplace_back(random.among(kNumbers));
      replaces = true;
      break;
    default: {
      std::string phrase(random.among(kPhrases));
      if (const std::size_t mark = phrase.find('#'); mark != std::string::npos)
        phrase.replace(mark, 1, random.among(kNumbers));
      added = split(phrase);
      if (!replaces && random.one_in(2)) at += element_at(words, at).size();
    }
  }
  const auto place = words.begin() + at;
  words.insert(replaces ? words.erase(place, place + element_at(words, at).size()) : place,
               added.begin(), added.end());
}

}  // namespace smelt::verdicts
