// Uses the C library in rle.c through a sandbox, and carries on when the library crashes.
#include <smelt/wasi_cxx.h>

#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "rle.h"

// Throws smelt::Trap. A pointer from the library is checked at each use.
static std::string decode(const rle_Instance& library, const std::string& code) {
  const smelt::Buffer<char> input = library.string(code).value();
  return library.pointer<char>(library.call_rle_decode(input).value()).string().value();
}

int main(int argc, char** argv) {
  std::vector<std::string> codes(argv + 1, argv + argc);
  if (codes.empty()) codes = {"3a2b", "999999999x", "7", "1o1k"};

  // The library has a memory of its own. It can reach no file, and its messages come to us.
  smelt::Wasi wasi;
  wasi.on_error_output([](std::string_view text) { std::cout << text; });
  rle_Imports imports;
  imports.wasi = wasi;
  const rle_Instance library = rle_Instance::create(imports, {}, 64 << 20).value();
  const smelt::Snapshot fresh = library.snapshot().value();

  for (const std::string& code : codes) {
    try {
      const std::string text = decode(library, code);
      std::cout << code << ": " << text << '\n';
    } catch (const smelt::Trap& trap) {
      std::cout << code << ": the library crashed: " << smelt_status_text(trap.kind()) << '\n';
    }
    library.restore(fresh).value();  // a library that crashed may have broken its heap
  }
}
