// What a stock host sees of a module: the C name of each import and export, and the members of its
// instance struct. The header and the glue are both written from this.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "translator/ir/module.h"

namespace smelt::wasm2c {

struct Interface {
  // Throws ModuleError, as translate() says.
  Interface(const ir::Module& module, std::string_view name);

  // A module that this one imports from. Each is a parameter of the instantiate function.
  struct Source {
    std::string type;    // "struct w2c_env"
    std::string member;  // "w2c_env_instance"
  };

  struct Import {
    std::string symbol;  // "w2c_env_memory"
    std::string label;   // `import "env" "memory"`
    bool repeats = false;
    std::string member;  // for a table, memory or global: the pointer to it
  };

  struct Export {
    std::string symbol;
    std::string label;
  };

  struct Constant {
    std::string_view type;
    std::string symbol;  // "wasm2c_M_min_env_memory"
    std::uint64_t value = 0;
  };

  // A table or memory that the module defines and exports.
  struct View {
    std::string member;
    std::uint64_t maximum = 0;
  };

  using Item = std::pair<ir::Kind, ir::Index>;

  std::string name;      // mangled
  std::string instance;  // "w2c_M"
  std::string native;    // the prefix of the names that emit_c makes

  std::map<std::string, Source> sources;  // by unmangled name, which is the parameters' order
  std::vector<Import> imports;            // as in the module
  std::vector<Export> exports;            // likewise
  std::vector<Constant> constants;
  std::map<Item, View> views;
  std::vector<std::string> type_stems;  // once the passes have run
  bool shows_funcref = false;           // functions of other modules can get in

  // "wasm2c_M_free".
  [[nodiscard]] std::string function(std::string_view what) const;

  // A name for the glue's own use.
  [[nodiscard]] std::string hidden(std::string_view what) const;
  [[nodiscard]] std::string hidden_for_type(std::string_view what, ir::Index type) const;

  [[nodiscard]] std::string instantiate_head() const;

 private:
  void add_import(const ir::Module& module, const ir::Import& import);
  void add_constants(const ir::Module& module, const ir::Import& import);
  void add_export(const ir::Module& module, const ir::Export& exported);
  void check_form(const ir::Module& module, Item item, const std::string& label);
  // Returns false if the same declaration has claimed it before.
  bool claim(const std::string& symbol, const std::string& label, const std::string& type);
  std::string new_member(std::string wanted);

  std::map<std::string, std::pair<std::string, std::string>> claims_;
  std::set<std::string> members_;
};

// What the getter for a table, memory or global points to: "wasm_rt_memory_t", "u32".
std::string object_type(const ir::Module& module, ir::Kind kind, ir::Index index);

}  // namespace smelt::wasm2c
