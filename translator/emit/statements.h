// A function's statements, laid out as emit/sites.h says.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "translator/translator.h"

namespace smelt::emit {

class Statements {
 public:
  // `function` is null for a helper, which has no sites.
  Statements(Lines lines, const ir::Function* function)
      : lines_(function != nullptr && function->code_size != 0 ? lines : Lines::Plain),
        function_(function) {}

  [[nodiscard]] bool has_sites() const { return lines_ != Lines::Plain; }

  // The statements that follow are this instruction's.
  void go_to(const ir::Inst& inst);

  void set_indent(std::size_t columns) { indent_ = columns; }
  void add(std::string_view text);
  void add_label(ir::Index label);

  // What has been added since the last call.
  std::string take();

  // Puts the marks that they need around a function's definitions.
  [[nodiscard]] std::string enclose(const std::string& definitions) const;

 private:
  void end_line();

  Lines lines_;
  const ir::Function* function_;
  std::string out_;
  std::size_t indent_ = 2;
  std::uint32_t offset_ = 0;
  std::uint32_t site_ = 0;
  std::uint32_t line_site_ = 0;  // with Lines::Offsets, of the line that is still open
};

}  // namespace smelt::emit
