#include "translator/read/dwarf.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>

namespace smelt::read {
namespace {

using llvm::DWARFDie;

// The function whose code holds this offset in the module, or null.
ir::Function* function_at(ir::Module& module, std::uint64_t offset) {
  const auto after =
      std::ranges::upper_bound(module.functions, offset, {}, &ir::Function::code_start);
  if (after == module.functions.begin()) return nullptr;
  ir::Function& function = *std::prev(after);
  return offset - function.code_start < function.code_size ? &function : nullptr;
}

// The source's parameters are the function's only if there are as many. A struct may be passed in
// pieces, and returned through one more.
void name_parameters(const DWARFDie& subprogram, std::size_t count, ir::Function& function) {
  std::vector<const char*> names;
  for (const DWARFDie& child : subprogram.children()) {
    if (child.getTag() == llvm::dwarf::DW_TAG_formal_parameter)
      names.push_back(child.getShortName());
  }
  if (names.size() != count) return;
  for (ir::Index i = 0; i < count; ++i) {
    if (names[i] != nullptr) function.local_names.emplace(i, names[i]);
  }
}

void read_parameters(llvm::DWARFUnit& unit, std::size_t code_start, ir::Module& module) {
  for (const llvm::DWARFDebugInfoEntry& entry : unit.dies()) {
    if (entry.getTag() != llvm::dwarf::DW_TAG_subprogram) continue;
    const DWARFDie subprogram(&unit, &entry);
    const auto address = llvm::dwarf::toAddress(subprogram.find(llvm::dwarf::DW_AT_low_pc));
    ir::Function* function = address ? function_at(module, code_start + *address) : nullptr;
    if (function != nullptr)
      name_parameters(subprogram, module.types[function->type].params.size(), *function);
  }
}

}  // namespace

void read_dwarf(const Dwarf& dwarf, ir::Module& module) {
  if (!dwarf.sections.contains(".debug_info")) return;
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> sections;
  for (const auto& [name, bytes] : dwarf.sections)
    sections[name.substr(1)] = llvm::MemoryBuffer::getMemBuffer(bytes, "", false);
  const auto context =
      llvm::DWARFContext::create(sections, 4, true, llvm::consumeError, llvm::consumeError);
  for (const auto& unit : context->compile_units())
    read_parameters(*unit, dwarf.code_start, module);
}

}  // namespace smelt::read
