# Markdown tables from lines of "VERSION ROW TOOL OUTCOME SECONDS PEAK_KIB BYTES [CPU_SECONDS]".
$1 == 1 {
  outcome[$2, $3] = $4; time[$2, $3] = $5; peak[$2, $3] = $6; size[$2, $3] = $7; cpu[$2, $3] = $8
}

function seconds(row, tool) {
  if (outcome[row, tool] == "stopped") return sprintf("over %.0f s", time[row, tool])
  if (outcome[row, tool] != "ok") return outcome[row, tool]
  return sprintf(time[row, tool] < 10 ? "%.2f s" : "%.1f s", time[row, tool])
}

function memory(row, tool) { return sprintf("%.0f MB", peak[row, tool] * 1024 / 1e6) }

function ratio(values, row, tool, base_row, base_tool) {
  if (outcome[row, tool] != "ok" || outcome[base_row, base_tool] != "ok") return ""
  return sprintf("%.2fx", values[row, tool] / values[base_row, base_tool])
}

function line(heading, text,    rule) {
  if (!(heading in shown)) {
    rule = heading
    gsub(/[^|]+/, "---", rule)
    printf "%s%s\n%s\n", tables++ ? "\n" : "", heading, rule
    shown[heading]
  }
  print text
}

END {
  name["smelt"] = "smelt"; name["wasm2c"] = "wasm2c and clang"; name["wasmer"] = "Wasmer, LLVM"
  name["wasm2c-c"] = "wasm2c, not compiled"

  row_count = split("hello dprint flite ruby esbuild gofmt", rows)
  tool_count = split("smelt wasm2c wasm2c-c wasmer", tools)
  for (r = 1; r <= row_count; ++r) for (t = 1; t <= tool_count; ++t) {
    row = rows[r]; tool = tools[t]; bytes = size[row, tool]
    if (outcome[row, tool] == "") continue
    c = bytes == 0 ? "" : bytes < 1e6 ? sprintf("%.0f KB", bytes / 1e3) : sprintf("%.1f MB", bytes / 1e6)
    line("| Module | Tool | Wall time | Over wasm2c's | Largest process | C |",
         sprintf("| %s | %s | %s | %s | %s | %s |", row, name[tool], seconds(row, tool),
                 tool == "wasm2c-c" ? "" : ratio(time, row, tool, row, "wasm2c"), memory(row, tool), c))
  }

  row_count = split("gofmt ruby", rows)
  for (r = 1; r <= row_count; ++r) if (outcome[row = rows[r] "-first", "quick"] != "")
    line("| First run of | `--quick` | wazero | Wasmer, Cranelift | Over wazero's |",
         sprintf("| %s | %s | %s | %s | %s |", rows[r], seconds(row, "quick"), seconds(row, "wazero"),
                 seconds(row, "cranelift"), ratio(time, row, "quick", row, "wazero")))

  row_count = split("zlib zstd brotli sqlite lua stb_image libcxx gofmt ruby", rows)
  for (r = 1; r <= row_count; ++r) if (outcome[row = "cpu-" rows[r], "wasmer"] == "ok")
    line("| CPU time to build | Wasmer, LLVM | smelt, over that | With a profile, over that |",
         sprintf("| %s | %.1f s | %s | %s |", rows[r], cpu[row, "wasmer"],
                 ratio(cpu, row, "smelt", row, "wasmer"), ratio(cpu, row, "profile", row, "wasmer")))

  row_count = split("nest loops blocks values table vectors", rows)
  for (r = 1; r <= row_count; ++r) if (outcome[row = "shape-" rows[r], "x10"] != "")
    line("| Shape | Size | Build and run | Largest process | Over a tenth of the size |",
         sprintf("| %s | %.0f KB | %s | %s | %s |", rows[r], size[row, "x10"] / 1e3,
                 seconds(row, "x10"), memory(row, "x10"), ratio(time, row, "x10", row, "x1")))

  if (outcome["change", "smelt"] != "")
    line("| One function changed in | Cold build | Rebuild | Ratio |",
         sprintf("| gofmt | %s | %s | %s |", seconds("gofmt", "smelt"), seconds("change", "smelt"),
                 ratio(time, "change", "smelt", "gofmt", "smelt")))

  row_count = split("functions data nesting", rows)
  for (r = 1; r <= row_count; ++r) if (outcome[row = rows[r], "x10"] != "")
    line("| Ten times the | Translator's time | Ratio | Its memory | Ratio |",
         sprintf("| %s | %s to %s | %s | %s to %s | %s |", row, seconds(row, "x1"), seconds(row, "x10"),
                 ratio(time, row, "x10", row, "x1"), memory(row, "x1"), memory(row, "x10"),
                 ratio(peak, row, "x10", row, "x1")))
}
