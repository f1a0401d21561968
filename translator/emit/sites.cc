#include "translator/emit/sites.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "translator/ir/print.h"

namespace smelt::emit {
namespace {

constexpr std::string_view kFunctionMark = "#function ";
constexpr std::string_view kStatementMark = "#statement ";
constexpr std::uint32_t kMostColumns = 250;

std::uint32_t take_number(std::string_view& text) {
  std::uint32_t number = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  text.remove_prefix(std::min<std::size_t>(end - text.data() + 1, text.size()));
  return number;
}

class Resolver {
 public:
  Resolver(const ir::SourceMap& source, std::vector<Site>& sites)
      : source_(source), sites_(sites) {}

  void add(std::string_view line) {
    if (line.starts_with(kFunctionMark)) {
      line.remove_prefix(kFunctionMark.size());
      begin_function(take_number(line));
    } else if (line.starts_with(kStatementMark)) {
      line.remove_prefix(kStatementMark.size());
      const std::uint32_t offset = take_number(line);
      if (place_ != nullptr) go_to(offset);
      site_ = take_number(line);
    } else {
      add_code(line, std::exchange(site_, 0));
    }
  }

  // No directive can go back to the file's own lines without its name, so those come first.
  std::string finish() { return std::move(plain_) + from_source_; }

 private:
  void write(std::string_view line) {
    (place_ == nullptr ? plain_ : from_source_).append(line).push_back('\n');
    line_count_ += place_ == nullptr ? 1 : 0;
  }

  void go_to(std::uint32_t offset) {
    const ir::Index found = source_.place_at(offset);
    if (found == ir::kNone) return;
    const ir::SourcePlace& place = source_.places[found];
    if (place.line != 0 && place.line <= INT32_MAX && place.file != 0) place_ = &place;
  }

  void begin_function(std::uint32_t offset) {
    place_ = nullptr;
    file_ = 0;
    columns_.clear();
    if (offset != 0) go_to(offset);
  }

  void write_directive() {
    const bool is_new_file = std::exchange(file_, place_->file) != place_->file;
    write(fmt::format("#line {}{}", place_->line,
                      is_new_file ? " " + ir::quote(source_.strings[file_]) : ""));
  }

  // All of a macro's body has the column at which the macro is used.
  void add_code(std::string_view line, std::uint32_t site) {
    if (place_ == nullptr || line.empty() || line.starts_with('#')) {
      write(line);
      if (site != 0 && place_ == nullptr) sites_.push_back({line_count_, 0, site});
    } else if (site == 0) {
      write_directive();
      write(line);
    } else {
      auto& [column, last_site] = columns_[place_->line];
      if (std::exchange(last_site, site) != site) {
        column = column % kMostColumns + 1;
        sites_.push_back({place_->line, column, site});
      }
      write(fmt::format("#define SMELT_HERE{}", line));
      write_directive();
      write(fmt::format("{:{}}SMELT_HERE\n#undef SMELT_HERE", "", column - 1));
    }
  }

  const ir::SourceMap& source_;
  std::vector<Site>& sites_;
  std::string plain_, from_source_;
  std::uint32_t line_count_ = 0;            // of the first
  const ir::SourcePlace* place_ = nullptr;  // null while the lines are the C's own
  ir::Index file_ = 0;
  std::uint32_t site_ = 0;
  std::map<std::uint32_t, std::pair<std::uint32_t, std::uint32_t>>
      columns_;  // by line, with the site
};

}  // namespace

std::string function_mark(std::uint32_t offset) {
  return fmt::format("{}{}\n", kFunctionMark, offset);
}

std::string statement_mark(std::uint32_t offset, std::uint32_t site) {
  return fmt::format("{}{} {}\n", kStatementMark, offset, site);
}

std::string resolve_marks(std::string_view text, const ir::SourceMap& source,
                          std::vector<Site>& sites) {
  Resolver resolver(source, sites);
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    resolver.add(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return resolver.finish();
}

}  // namespace smelt::emit
