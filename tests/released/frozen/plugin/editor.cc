// An editor that gives each document its own instance of a plug-in. The callbacks read the
// plug-in's memory, call back into it and refuse it things, and a watchdog stops it when it hangs.
#include <chrono>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "shout.h"

namespace {

struct Document {
  std::string name;
  std::vector<std::string> lines;
  bool read_only = false;
};

// What a callback throws ends the plug-in's call, and comes back as that call's trap.
shout_Instance load_plugin(Document& document) {
  shout_Imports imports;
  imports.import_editor_log = [&document](shout_Handle plugin, std::uint32_t address) {
    const std::string text = plugin.get_memory().read_string(address).value();
    std::cout << document.name << ": " << text << '\n';
  };
  imports.import_editor_line_count = [&document](shout_Handle) {
    return static_cast<std::uint32_t>(document.lines.size());
  };
  imports.import_editor_get_line = [&document](shout_Handle plugin, std::uint32_t number) {
    const std::string& line = document.lines.at(number);
    const std::uint32_t address = plugin.call_reserve(line.size() + 1).value();
    plugin.get_memory().write_bytes(address, {line.c_str(), line.size() + 1}).value();
    return address;
  };
  imports.import_editor_set_line = [&document](shout_Handle plugin, std::uint32_t number,
                                               std::uint32_t address) {
    if (document.read_only) throw std::runtime_error("the document is read-only");
    document.lines.at(number) = plugin.get_memory().read_string(address).value();
  };
  return shout_Instance::create(imports).value();
}

void report(const Document& document, const smelt::Result<>& result) {
  std::cout << document.name << ": " << (result ? "done" : result.trap().message()) << '\n';
}

}  // namespace

int main() {
  Document notes = {"notes", {"buy milk", "feed the cat"}};
  Document contract = {"contract", {"no changes"}, /*read_only=*/true};
  const shout_Instance for_notes = load_plugin(notes);
  const shout_Instance for_contract = load_plugin(contract);

  std::thread watchdog([&for_notes] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    for_notes.interrupt();
  });
  report(notes, for_notes.call_hang());
  watchdog.join();
  for_notes.resume();

  report(notes, for_notes.call_run());
  report(contract, for_contract.call_run());
  for (const Document& document : {notes, contract}) {
    for (const std::string& line : document.lines) std::cout << line << '\n';
  }
}
