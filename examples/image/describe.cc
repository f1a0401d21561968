// Gives the size and brightness of untrusted images. stb_image decodes each one from a fresh state,
// so a file that crashes or corrupts it does nothing to the next.
#include <smelt/wasi_cxx.h>

#include <cstdint>
#include <fstream>
#include <iostream>
#include <iterator>
#include <numeric>
#include <string>
#include <vector>

#include "decoder.h"

// Throws smelt::Trap.
static void describe(const decoder_Instance& stb, const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw smelt::Trap("cannot be opened");
  const auto input = stb.copy(std::string(std::istreambuf_iterator(file), {})).value();
  const auto width = stb.buffer<std::uint32_t>().value();
  const auto height = stb.buffer<std::uint32_t>().value();

  const auto grey = stb.pointer<std::uint8_t>(
      *stb.call_stbi_load_from_memory(input, input.size(), width, height, 0, 1));
  if (!grey) throw smelt::Trap("is not an image that stb_image can read");

  const std::uint64_t columns = *width.read();
  const std::uint64_t rows = *height.read();
  const std::vector<std::uint8_t> pixels = *grey.span(columns * rows).vector();
  if (pixels.empty()) throw smelt::Trap("has no pixels");
  std::cout << path << ": " << columns << " by " << rows << ", brightness "
            << std::accumulate(pixels.begin(), pixels.end(), 0ULL) / pixels.size() << '\n';
}

int main(int argc, char** argv) {
  const smelt::Wasi nothing_granted;
  decoder_Imports imports;
  imports.wasi = nothing_granted;
  const decoder_Instance stb = decoder_Instance::create(imports, {}, 256 << 20).value();
  const smelt::Snapshot fresh = stb.snapshot().value();

  for (int i = 1; i < argc; ++i) {
    try {
      describe(stb, argv[i]);
    } catch (const smelt::Trap& trap) {
      const bool crashed = trap.kind() != SMELT_TRAP_HOST;
      std::cout << argv[i] << (crashed ? ": the decoder trapped: " : ": ") << trap.what() << '\n';
    }
    stb.restore(fresh).value();
  }
}
