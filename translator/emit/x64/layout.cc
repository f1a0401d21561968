#include "translator/emit/x64/layout.h"

#include <fmt/format.h>

namespace smelt::emit::x64 {
namespace {

constexpr std::int32_t kInstanceHead = 56;
constexpr std::int32_t kMemoryBytes = 96;
constexpr std::int32_t kPointerBytes = 8;

}  // namespace

Layout::Layout(const ir::Module& module) {
  std::int32_t end = kInstanceHead;
  const auto add = [&](std::int32_t size, std::int32_t alignment) {
    const std::int32_t offset = (end + alignment - 1) / alignment * alignment;
    end = offset + size;
    return offset;
  };
  for (const ir::Global& global : module.globals) {
    const std::int32_t size = is_behind_pointer(global)
                                  ? kPointerBytes
                                  : static_cast<std::int32_t>(size_of(global.type.type));
    globals.push_back(add(size, size));
  }
  for (const ir::Memory& memory : module.memories) {
    memories.push_back(add(memory.imported ? kPointerBytes : kMemoryBytes, kPointerBytes));
  }
}

std::string Layout::assertions(const Unit& unit) const {
  std::string text = "\n";
  const auto require = [&](std::string_view what, auto value) {
    text += fmt::format("_Static_assert({} == {}, \"the machine code relies on this\");\n", what,
                        static_cast<std::int32_t>(value));
  };
  require("sizeof(void*)", kPointerBytes);
  require("SMELT_TRAP_UNREACHABLE", Trap::Unreachable);
  require("SMELT_TRAP_MEMORY_BOUNDS", Trap::MemoryBounds);
  require("SMELT_TRAP_STACK_EXHAUSTED", Trap::StackExhausted);
  require("SMELT_TRAP_INTERRUPTED", Trap::Interrupted);
  require("offsetof(smelt_instance, interrupted)", kInterrupted);
  require("offsetof(smelt_memory, base)", kMemoryBase);
  require("offsetof(smelt_memory, size)", kMemorySize);
  require("offsetof(smelt_slot, code)", kSlotCode);
  require("offsetof(smelt_thread_state, stack_limit)", kStackLimit);
  require("offsetof(smelt_thread_state, exception)", kException);
  for (Index i = 0; i < globals.size(); ++i)
    require(unit.offset_of(ir::Kind::Global, i), globals[i]);
  for (Index i = 0; i < memories.size(); ++i)
    require(unit.offset_of(ir::Kind::Memory, i), memories[i]);
  return text;
}

}  // namespace smelt::emit::x64
