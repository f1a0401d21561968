#include "translator/emit/statements.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "translator/emit/sites.h"

namespace smelt::emit {

void Statements::go_to(const ir::Inst& inst) {
  if (!has_sites()) return;
  if (is_own(*function_, inst)) offset_ = inst.origin;
  if (is_site(inst)) site_ = offset_;
}

void Statements::end_line() {
  if (std::exchange(line_site_, 0) != 0) out_ += '\n';
}

void Statements::add(std::string_view text) {
  if (text.starts_with('#')) {
    end_line();
    out_.append(text).push_back('\n');
  } else if (lines_ == Lines::Offsets && site_ != 0) {
    if (line_site_ != site_) {
      end_line();
      fmt::format_to(std::back_inserter(out_), "#line {}\n",
                     kFirstOffsetLine + site_ - function_->code_start);
      line_site_ = site_;
    }
    out_.append(text);
  } else {
    if (lines_ == Lines::Source) out_ += statement_mark(offset_, site_);
    out_.append(indent_, ' ').append(text).push_back('\n');
  }
}

void Statements::add_label(ir::Index label) {
  fmt::format_to(std::back_inserter(out_), "L{}:;{}", label, line_site_ == 0 ? "\n" : "");
}

std::string Statements::take() {
  end_line();
  return std::exchange(out_, {});
}

std::string Statements::enclose(const std::string& definitions) const {
  if (lines_ == Lines::Plain) return definitions;
  if (lines_ == Lines::Offsets) return "#line 1" + definitions + "#line 1\n";
  return function_mark(function_->code_start) + definitions + function_mark(0);
}

}  // namespace smelt::emit
