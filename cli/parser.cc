// Options through CLI11. Operands never pass through it, since it gives meanings to words such as
// `[a,b]` and `++`, and a guest must get its arguments as they were typed.
#include "cli/parser.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <utility>

#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

namespace smelt::cli {
namespace {

template <typename Number>
Number parse_number(const std::string& names, const std::string& text, const char* expected) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  if (result.ec != std::errc() || result.ptr != end) {
    throw UsageError(names.substr(names.rfind(',') + 1) + " takes " + expected + ", not '" + text +
                     "'");
  }
  return number;
}

}  // namespace

Parser::Parser(const std::string& command, const std::string& summary,
               std::vector<std::string> words)
    : app_(std::make_unique<CLI::App>(summary, "smelt " + command)),
      words_(std::move(words)),
      usage_{command, summary} {
  app_->set_help_flag("-h,--help", "Show this help")->group(group_);
  record("-h,--help", "", "Show this help");
}

Parser::~Parser() = default;

Usage Parser::describe(const std::string& command, const std::string& summary,
                       int (*run)(Parser&)) {
  Parser parser(command, summary, {});
  parser.describes_ = true;
  try {
    run(parser);
  } catch (const HelpShown&) {
    return parser.usage_;
  }
  throw std::logic_error("smelt " + command + " never parsed its command line");
}

void Parser::record(const std::string& names, const std::string& value, const std::string& help) {
  const std::vector<std::string_view> list = split(names, ',');
  usage_.options.push_back({{list.begin(), list.end()}, value, help, group_});
}

void Parser::group(std::string heading) { group_ = std::move(heading); }

void Parser::flag(const std::string& names, const std::string& help, bool& target) {
  flag(names, help, [&target] { target = true; });
}

void Parser::flag(const std::string& names, const std::string& help,
                  const std::function<void()>& take) {
  app_->add_flag_callback(names, take, help)->trigger_on_parse()->group(group_);
  record(names, "", help);
}

void Parser::option(const std::string& names, const std::string& value, const std::string& help,
                    std::string& target) {
  option(names, value, help, [&target](const std::string& text) { target = text; });
}

void Parser::option(const std::string& names, const std::string& value, const std::string& help,
                    std::vector<std::string>& target) {
  option(names, value, help, [&target](const std::string& text) { target.push_back(text); });
}

void Parser::option(const std::string& names, const std::string& value, const std::string& help,
                    unsigned& target) {
  option(names, value, help, [&target, names](const std::string& text) {
    target = parse_number<unsigned>(names, text, "a whole number");
  });
}

void Parser::option(const std::string& names, const std::string& value, const std::string& help,
                    double& target) {
  option(names, value, help, [&target, names](const std::string& text) {
    target = parse_number<double>(names, text, "a number");
  });
}

void Parser::option(const std::string& names, const std::string& value, const std::string& help,
                    const std::function<void(const std::string&)>& take) {
  const CLI::callback_t callback = [take](const CLI::results_t& results) {
    take(results.back());
    return true;
  };
  app_->add_option(names, callback, help)->type_name(value)->trigger_on_parse()->group(group_);
  record(names, value, help);
}

bool Parser::needs_next_word(const std::string& word) const {
  const auto takes_value = [this](const std::string& name) {
    const CLI::Option* option = std::as_const(*app_).get_option_no_throw(name);
    return option != nullptr && option->get_items_expected_min() > 0;
  };
  if (word.starts_with("--")) return takes_value(word);
  for (std::size_t i = 1; i < word.size(); ++i) {
    if (takes_value({'-', word[i]})) return i + 1 == word.size();
  }
  return false;
}

std::vector<std::string> Parser::parse(const std::string& usage, Operands placement) {
  usage_.operands = usage;
  if (describes_) throw HelpShown();

  std::vector<std::string> options;
  std::vector<std::string> operands;
  auto word = words_.begin();
  for (; word != words_.end() && *word != "--"; ++word) {
    if (word->size() > 1 && word->front() == '-') {
      options.push_back(*word);
      if (needs_next_word(*word) && word + 1 != words_.end()) options.push_back(*++word);
    } else if (placement == Operands::EndOptions) {
      break;
    } else {
      operands.push_back(*word);
    }
  }
  if (word != words_.end() && *word == "--") {
    escaped_operands_ = static_cast<std::size_t>(words_.end() - ++word);
  }
  operands.insert(operands.end(), word, words_.end());

  app_->usage("Usage: " + app_->get_name() + " [OPTIONS] " + usage);
  app_->allow_extras();
  std::ranges::reverse(options);
  try {
    app_->parse(options);
  } catch (const CLI::CallForHelp&) {
    app_->get_formatter()->column_width(34);
    write_standard_output(app_->help());
    throw HelpShown();
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  if (app_->remaining_size() > 0) throw UsageError("unknown option " + app_->remaining().front());
  return operands;
}

}  // namespace smelt::cli
