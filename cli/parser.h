// One subcommand's command line. CLI11 stays behind this header, being slow to compile.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace smelt::cli {

// Thrown by Parser::parse once it has answered --help.
class HelpShown : public std::exception {};

enum class Operands : std::uint8_t {
  Anywhere,    // options and operands mix, up to a `--`
  EndOptions,  // all from the first operand on is an operand, whatever it looks like
};

// A command as --help shows it, for the manual page and the completions.
struct Usage {
  struct Option {
    std::vector<std::string> names;
    std::string value;  // empty for a flag
    std::string help;
    std::string group;
  };

  std::string command;
  std::string summary;
  std::string operands;
  std::vector<Option> options;
};

// `names` is a list such as "-o,--output". An option may be repeated: a vector collects the values,
// and otherwise the last one counts.
class Parser {
 public:
  Parser(const std::string& command, const std::string& summary, std::vector<std::string> words);
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser();

  // Runs a command as far as its call of parse(), and returns what it declared.
  static Usage describe(const std::string& command, const std::string& summary,
                        int (*run)(Parser&));

  // The heading under which --help lists the options that follow.
  void group(std::string heading);

  void flag(const std::string& names, const std::string& help, bool& target);
  void flag(const std::string& names, const std::string& help, const std::function<void()>& take);

  void option(const std::string& names, const std::string& value, const std::string& help,
              std::string& target);
  void option(const std::string& names, const std::string& value, const std::string& help,
              std::vector<std::string>& target);
  void option(const std::string& names, const std::string& value, const std::string& help,
              unsigned& target);
  void option(const std::string& names, const std::string& value, const std::string& help,
              double& target);
  // `take` may throw UsageError.
  void option(const std::string& names, const std::string& value, const std::string& help,
              const std::function<void(const std::string&)>& take);

  // Applies the options in order and returns the operands, which `usage` describes. Throws
  // UsageError or HelpShown.
  std::vector<std::string> parse(const std::string& usage, Operands placement = Operands::Anywhere);

  // The words after a `--` are the last this many operands.
  [[nodiscard]] std::size_t escaped_operands() const { return escaped_operands_; }

 private:
  void record(const std::string& names, const std::string& value, const std::string& help);
  [[nodiscard]] bool needs_next_word(const std::string& word) const;

  std::unique_ptr<CLI::App> app_;
  std::vector<std::string> words_;
  std::string group_ = "Options";
  std::size_t escaped_operands_ = 0;
  Usage usage_;
  bool describes_ = false;
};

}  // namespace smelt::cli
