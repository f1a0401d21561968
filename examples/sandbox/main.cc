// Uses the C library in rle.c through a sandbox, and carries on when the library crashes.
#include <smelt/wasi_cxx.h>

#include <cstdint>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rle.h"

namespace {

// The library, with a memory of its own. It can reach no file, and its messages come to us.
class Decoder {
 public:
  Decoder() {
    wasi_.on_error_output([](std::string_view text) { std::cout << text; });
    rle_Imports imports;
    imports.wasi = wasi_;
    smelt_limits limits = {};
    limits.memory_bytes = 64 << 20;
    library_ = rle_Instance::create(imports, limits).value();
  }

  // Throws smelt::Trap. Pointers from the library are only numbers, checked at each use.
  std::string decode(const std::string& code) {
    const smelt::Memory memory = library_.get_memory();
    const std::uint32_t input = checked(library_.call_malloc(code.size() + 1).value());
    memory.write_bytes(input, {code.c_str(), code.size() + 1}).value();
    const std::uint32_t output = checked(library_.call_rle_decode(input).value());
    std::string text = memory.read_string(output).value();
    library_.call_free(output).value();
    library_.call_free(input).value();
    return text;
  }

 private:
  static std::uint32_t checked(std::uint32_t pointer) {
    if (pointer == 0) throw smelt::Trap("the library is out of memory");
    return pointer;
  }

  smelt::Wasi wasi_;
  rle_Instance library_;
};

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> codes(argv + 1, argv + argc);
  if (codes.empty()) codes = {"3a2b", "999999999x", "7", "1o1k"};

  auto decoder = std::make_unique<Decoder>();
  for (const std::string& code : codes) {
    try {
      const std::string text = decoder->decode(code);
      std::cout << code << ": " << text << '\n';
    } catch (const smelt::Trap& trap) {
      std::cout << code << ": the library crashed: " << smelt_status_text(trap.kind()) << '\n';
      decoder = std::make_unique<Decoder>();  // the old one's heap is not to be trusted
    }
  }
}
