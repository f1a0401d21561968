// The proposals that brought instructions to WebAssembly.
#pragma once

#include <cstdint>

namespace smelt::ir {

enum class Feature : std::uint8_t {
  Core,
  BulkMemory,
  Exceptions,
  FunctionReferences,
  Gc,
  ReferenceTypes,
  RelaxedSimd,
  SaturatingFloatToInt,
  SignExtension,
  Simd,
  TailCall,
  Threads,
  WideArithmetic,
};

class Features {
 public:
  void add(Feature feature) { bits_ |= 1U << static_cast<int>(feature); }
  [[nodiscard]] bool has(Feature feature) const {
    return (bits_ >> static_cast<int>(feature) & 1U) != 0;
  }

 private:
  std::uint32_t bits_ = 0;
};

}  // namespace smelt::ir
