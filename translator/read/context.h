// What validation knows of a module so far (specification, section 3.1.1). Each lookup checks its
// index, so no other code indexes the module with a number from the input.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "translator/ir/module.h"

namespace smelt::read {

// Which of a module's parts is being validated, so that an error can be found in its text.
struct Site {
  std::uint8_t section = 0;
  ir::Index item = 0;         // in that section
  ir::Index instruction = 0;  // in a function's code, counted from 1
};

// By function, and by offset from the start of its locals.
using Hints = std::map<std::pair<ir::Index, std::size_t>, ir::Hint>;

class Context {
 public:
  explicit Context(std::size_t module_size);

  ir::Module module;
  std::vector<ir::Index> type_indices;  // in module.types, of each type in the type section
  std::vector<ir::ValueType> element_types;
  std::optional<ir::Index> data_count;
  std::vector<bool> declared;  // the functions that code may refer to
  Hints hints;

  std::size_t offset = 0;  // of what is being validated
  Site site;

  [[noreturn]] void invalid(const std::string& cause) const;
  void require(bool condition, const char* problem) const {
    if (!condition) invalid(problem);
  }

  void use(ir::Feature feature) { module.features.add(feature); }

  template <typename Items>
  [[nodiscard]] const auto& item(const Items& items, ir::Index index, std::string_view what) const {
    if (index >= items.size()) unknown(what, index, items.size());
    return items[index];
  }
  [[noreturn]] void unknown(std::string_view what, ir::Index index, std::size_t count) const;

  // These turn an index of the type section into one of module.types.
  [[nodiscard]] ir::Index type(ir::Index index, ir::Heap form) const;
  ir::ValueType resolve(ir::ValueType type);

  [[nodiscard]] const ir::Function& function(ir::Index i) const {
    return item(module.functions, i, "function");
  }
  [[nodiscard]] const ir::Table& table(ir::Index i) const {
    return item(module.tables, i, "table");
  }
  [[nodiscard]] const ir::Memory& memory(ir::Index i) const {
    return item(module.memories, i, "memory");
  }
  [[nodiscard]] const ir::Global& global(ir::Index i) const {
    return item(module.globals, i, "global");
  }
  [[nodiscard]] const ir::Signature& tag(ir::Index i) const {
    return module.types[item(module.tags, i, "tag").type];
  }
  [[nodiscard]] ir::ValueType elements(ir::Index i) const {
    return item(element_types, i, "element segment");
  }
  void check_data(ir::Index index) const;

  // Allows references to a function, and returns their type.
  ir::ValueType declare(ir::Index function);

  // `where` is an instruction's name, or a part of the module.
  void require_match(ir::ValueType given, ir::ValueType wanted, std::string_view where) const {
    if (given != wanted && !module.types.matches(given, wanted))
      mismatch(where, module.types.text(wanted), module.types.text(given));
  }
  [[noreturn]] void mismatch(std::string_view where, std::string_view expected,
                             std::string_view got) const;

  // A few bytes can stand for many locals or values, so the work is counted; see limits.h.
  void check_size(std::uint64_t more_ir) const {
    if (ir_size_ + more_ir > budget_) too_costly();
  }
  void add_size(std::uint64_t more_ir) { check_size(more_ir), ir_size_ += more_ir; }
  void count_checks(std::uint64_t values) {
    if ((checks_ += values) > kChecksPerStep * budget_) too_costly();
  }

 private:
  static constexpr std::uint64_t kChecksPerStep = 4;

  [[noreturn]] void too_costly() const;

  std::uint64_t budget_;
  std::uint64_t ir_size_ = 0;
  std::uint64_t checks_ = 0;
};

}  // namespace smelt::read
