// The translator: a module's bytes in, C text and machine code out. It touches no file and starts
// no process.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "translator/error.h"
#include "translator/ir/module.h"
#include "translator/profile.h"

namespace smelt {

// Turns text into a binary module. Returns nothing if there is no program to do that, and throws
// ModuleError if it refuses the text.
using Assembler = std::function<std::optional<std::string>(std::string_view text)>;

struct ReadOptions {
  Assembler assembler;  // for text that wabt cannot read; may be empty
};

// Decodes and validates a binary or text module, told apart by content. Throws ModuleError.
ir::Module read_module(std::string_view bytes, const ReadOptions& options = {});

// Changes to the names that a module is linked by.
struct Renames {
  struct Import {
    std::string module, new_module;
    std::optional<std::string> name, new_name;  // without these, all of the module's imports
  };
  std::vector<Import> imports;
  std::vector<std::pair<std::string, std::string>> exports;
};

// Each applies to the original names. Throws ModuleError if one matches nothing, or if two exports
// would have one name.
void rename(ir::Module& module, const Renames& renames);

enum class Bounds : std::uint8_t {
  Guard,     // guard pages where they can serve, explicit checks for the other memories
  Explicit,  // explicit checks everywhere
};

struct OptimizeOptions {
  Bounds bounds = Bounds::Guard;
  bool small_stack = false;                  // for a machine with no operating system
  bool interruptible = false;                // the code polls for smelt_instance_interrupt
  bool callbacks = false;                    // function pointers may cross to and from the host
  bool collects_always = false;              // before each allocation, to find faults
  bool traps_unknown_imports = false;        // in the typed API
  std::vector<std::string> disabled_passes;  // names from optional_passes()

  // These choose how much work goes into each function.
  bool quick = false;   // optimise nothing
  bool counts = false;  // the same, and count what runs in `uint64_t NAME_counters[]`
  std::shared_ptr<const Profile> profile;
  unsigned part_size = 0;  // if not zero, splits every function of more instructions than this
  // What is not optimised may be machine code instead of C. That suits only an executable for
  // x86-64 Linux.
  bool machine_code = false;

  unsigned threads = 1;  // for the passes and for emit_c; the output does not depend on it
};

struct PassInfo {
  std::string_view name;
  std::string_view summary;
};

// The passes that can be turned off, in the order they run.
std::vector<PassInfo> optional_passes();

// One line of the report on what the passes did: "loops", "loops versioned", 12.
struct PassCount {
  std::string pass;
  std::string what;
  std::uint64_t count = 0;
};

// Runs the passes, the ones that exactness needs among them. Call it once, before emit_c.
std::vector<PassCount> optimize(ir::Module& module, const OptimizeOptions& options);

std::string print_ir(const ir::Module& module);

// What the C compiler's line tables will say. A backtrace has offsets and source lines only by
// these.
enum class Lines : std::uint8_t {
  Plain,    // the C's own lines, of which nothing is recorded
  Offsets,  // offsets in the module; the C is not for reading
  Source,   // the source's lines where the module has them, and else the C's own
};

struct EmitOptions {
  // Prefixes every external symbol: the module's description is `const smelt_module NAME_module`.
  // It must be a result of c_prefix().
  std::string name = "wasm";
  // For C that is kept: a comment's text that says what made it, and from what. With it, not even a
  // function without a name is named by its index.
  std::string origin;
  // The file name under which the units include the typed API's header. If empty there is no typed
  // API, and the module is used through its description alone.
  std::string header_file;
  // If not empty, the data segments go into Translation::data, which the caller saves at this path
  // for the assembler to include. Otherwise they are string literals.
  std::string data_file;
  // Splits the functions into units of about this many IR instructions. Zero gives one unit.
  std::size_t unit_size = 0;
  // If not zero, there are exactly this many units instead, of about equal size, for a build system
  // that has to know its files beforehand. Some may hold nothing.
  std::size_t unit_count = 0;
  // The code will be joined to that of other modules, so no name in it may be theirs too.
  bool shares_file = false;
  Lines lines = Lines::Plain;
};

struct Translation {
  std::string header;
  std::vector<std::string> units;    // each a whole C file; they include <smelt/...> headers
  std::vector<bool> is_unoptimized;  // of each unit: it should be compiled at -O0
  std::string object;                // if not empty, an object file to link with the units
  std::string data;
  std::vector<std::string> notes;  // for -v: the functions that will be optimised less, and why
};

Translation emit_c(const ir::Module& module, const EmitOptions& options);

// A C identifier for EmitOptions::name, made from any text such as a file's stem.
std::string c_prefix(std::string_view text);

}  // namespace smelt
