#include "translator/read/dwarf.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "translator/read/demangle.h"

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

// LLVM recurses on the nesting of entries.
bool is_shallow(llvm::DWARFUnit& unit) {
  constexpr std::size_t kDeepest = 512;
  std::vector<std::size_t> depths;
  for (const llvm::DWARFDebugInfoEntry& entry : unit.dies()) {
    const auto parent = entry.getParentIdx();
    depths.push_back(parent ? depths[*parent] + 1 : 0);
    if (depths.back() > kDeepest) return false;
  }
  return true;
}

// ---- Lines ----

class LineReader {
 public:
  LineReader(std::size_t code_start, ir::Module& module)
      : code_start_(code_start), module_(module), map_(module.source) {}

  void add(llvm::DWARFUnit& unit) {
    unit_ = &unit;
    table_ = unit.getContext().getLineTableForUnit(&unit);
    if (table_ == nullptr || !tables_.insert(table_).second) return;
    files_.clear();
    frames_.clear();
    // The linker leaves the lines of a function that it has dropped, at an address outside the
    // code.
    for (const llvm::DWARFDebugLine::Sequence& sequence : table_->Sequences) {
      const ir::Function* function = function_at(module_, code_start_ + sequence.LowPC);
      if (function == nullptr) continue;
      const std::uint32_t end = function->code_start + function->code_size;
      for (unsigned i = sequence.FirstRowIndex; i < sequence.LastRowIndex; ++i) {
        const llvm::DWARFDebugLine::Row& row = table_->Rows[i];
        if (row.EndSequence || row.Address.Address >= end - code_start_) break;
        ir::SourcePlace place = frame_of(unit.getSubroutineForAddress(row.Address.Address));
        place.file = file_of(row.File);
        place.line = row.Line;
        place.column = row.Column;
        map_.rows.push_back(
            {static_cast<std::uint32_t>(code_start_ + row.Address.Address), intern(place)});
      }
      map_.rows.push_back({end, ir::kNone});
    }
  }

  // A function's end comes before the next one's start.
  void finish() {
    std::ranges::stable_sort(map_.rows, {}, [](const ir::SourceMap::Row& row) {
      return std::pair(row.offset, row.place != ir::kNone);
    });
  }

 private:
  ir::Index intern(const ir::SourcePlace& place) {
    const auto [entry, is_new] = places_.try_emplace(place, map_.places.size());
    if (is_new) map_.places.push_back(place);
    return entry->second;
  }

  ir::Index intern(std::string_view text) {
    constexpr std::size_t kLongest = 4096;
    const auto [entry, is_new] =
        strings_.try_emplace(std::string(text.substr(0, kLongest)), map_.strings.size());
    if (is_new) map_.strings.push_back(entry->first);
    return entry->second;
  }

  ir::Index file_of(std::uint64_t number) {
    const auto [entry, is_new] = files_.try_emplace(number);
    std::string path;
    if (is_new && table_->getFileNameByIndex(
                      number, unit_->getCompilationDir(),
                      llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, path)) {
      entry->second = intern(path);
    }
    return entry->second;
  }

  ir::Index name_of(const DWARFDie& subroutine) {
    const char* name = subroutine.getSubroutineName(llvm::DINameKind::LinkageName);
    if (name == nullptr) return 0;
    const auto [entry, is_new] = names_.try_emplace(name);
    if (!is_new) return entry->second;
    const std::string demangled = demangle(name);
    const char* plain = subroutine.getShortName();
    entry->second = intern(demangled == name && plain != nullptr ? plain : demangled);
    return entry->second;
  }

  // A place with only its function and its caller.
  ir::SourcePlace frame_of(const DWARFDie& subroutine) {
    if (!subroutine) return {};
    if (const auto known = frames_.find(subroutine.getOffset()); known != frames_.end())
      return known->second;
    ir::SourcePlace frame = {.function = name_of(subroutine)};
    if (subroutine.getTag() == llvm::dwarf::DW_TAG_inlined_subroutine) {
      DWARFDie outer = subroutine.getParent();
      while (outer && !outer.isSubroutineDIE()) outer = outer.getParent();
      ir::SourcePlace call = frame_of(outer);
      std::uint32_t file = 0, discriminator = 0;
      subroutine.getCallerFrame(file, call.line, call.column, discriminator);
      call.file = file_of(file);
      frame.caller = intern(call);
    }
    return frames_[subroutine.getOffset()] = frame;
  }

  std::size_t code_start_;
  ir::Module& module_;
  ir::SourceMap& map_;
  std::map<ir::SourcePlace, ir::Index> places_;
  std::map<std::string, ir::Index> strings_ = {{"", 0}};
  std::map<const char*, ir::Index> names_;
  std::set<const llvm::DWARFDebugLine::LineTable*> tables_;

  // Of the current unit.
  llvm::DWARFUnit* unit_ = nullptr;
  const llvm::DWARFDebugLine::LineTable* table_ = nullptr;
  std::map<std::uint64_t, ir::Index> files_;
  std::map<std::uint64_t, ir::SourcePlace> frames_;  // by the entry's offset
};

void read_units(const Dwarf& dwarf, ir::Module& module, LineReader& lines) {
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> sections;
  for (const auto& [name, bytes] : dwarf.sections)
    sections[name.substr(1)] = llvm::MemoryBuffer::getMemBuffer(bytes, "", false);
  const auto context =
      llvm::DWARFContext::create(sections, 4, true, llvm::consumeError, llvm::consumeError);
  for (const auto& unit : context->compile_units()) {
    if (!is_shallow(*unit)) continue;
    read_parameters(*unit, dwarf.code_start, module);
    lines.add(*unit);
  }
}

}  // namespace

// LLVM follows some damaged lengths out of a section, and may fault there. What it had read by then
// is kept.
void read_dwarf(const Dwarf& dwarf, ir::Module& module) {
  if (!dwarf.sections.contains(".debug_info")) return;
  LineReader lines(dwarf.code_start, module);
  static std::mutex handlers;
  const std::scoped_lock lock(handlers);
  llvm::CrashRecoveryContext::Enable();
  llvm::CrashRecoveryContext().RunSafely([&] { read_units(dwarf, module, lines); });
  llvm::CrashRecoveryContext::Disable();
  lines.finish();
}

}  // namespace smelt::read
