#include "translator/read/context.h"

#include <fmt/format.h>

#include "translator/read/cursor.h"
#include "translator/read/limits.h"

namespace smelt::read {

using ir::Heap;
using ir::Index;

Context::Context(std::size_t module_size)
    : budget_(limits::kExpansionBase + limits::kExpansionPerByte * module_size) {}

void Context::invalid(const std::string& cause) const {
  refuse(ModuleError::Kind::Invalid, offset, cause);
}

void Context::unknown(std::string_view what, Index index, std::size_t count) const {
  invalid(fmt::format("unknown {} {}: {}", what, index,
                      count == 0 ? "there is none" : fmt::format("the last is {}", count - 1)));
}

void Context::mismatch(std::string_view where, std::string_view expected,
                       std::string_view got) const {
  invalid(fmt::format("type mismatch in {}: expected {}, got {}", where, expected, got));
}

void Context::too_costly() const {
  refuse(ModuleError::Kind::OverLimit, offset,
         fmt::format("more than {} locals and values passed to blocks and calls, too many for a "
                     "module of this size",
                     budget_));
}

Index Context::type(Index index, Heap form) const {
  const Index found = item(type_indices, index, "type");
  if (module.types[found].form == form) return found;
  const char* noun = form == Heap::Struct ? "a struct" : "an array";
  invalid(fmt::format("expected type {} to be that of {}", index,
                      form == Heap::Func ? "a function" : noun));
}

ir::ValueType Context::resolve(ir::ValueType type) {
  if (type.heap == Heap::Defined) type.index = item(type_indices, type.index, "type");
  if (type.is_reference() && !predates_gc(type.heap)) use(ir::Feature::Gc);
  return type;
}

void Context::check_data(Index index) const {
  if (index >= data_count.value_or(0)) unknown("data segment", index, data_count.value_or(0));
}

ir::ValueType Context::declare(Index index) {
  const Index type = function(index).type;
  declared.resize(module.functions.size());
  declared[index] = true;
  return ir::ValueType::reference(Heap::Defined, false, type);
}

}  // namespace smelt::read
