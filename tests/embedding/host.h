// A host for plugin.wat, whose functions a test can replace.
#pragma once

#include <smelt/wasi_cxx.h>

#include <cstdint>

#include "plugin.h"

inline constexpr std::uint32_t kPageSize = 65536;

inline plugin_Imports plain_imports(smelt_wasi* wasi) {
  return {
      .import_host_note = [](plugin_Handle, std::uint32_t, std::uint32_t) {},
      .import_host_ask = [](plugin_Handle, std::uint32_t value) { return 2 * value; },
      .import_host_split =
          [](plugin_Handle, std::uint64_t value) {
            return smelt_results_iF{static_cast<std::uint32_t>(value >> 32), 0.5};
          },
      .wasi = wasi,
  };
}
