// Runs untrusted SQL in a sandboxed SQLite. That calls back for each row, and for a function that
// the host adds: query "select shout('hello'), 6 * 7"
#include <smelt/wasi_cxx.h>

#include <cstdint>
#include <iostream>
#include <locale>
#include <string>

#include "sqlite.h"

using Opaque = smelt::Pointer<>;
using Text = smelt::Pointer<char>;
constexpr std::uint32_t kUtf8 = 1;                // SQLITE_UTF8
constexpr std::uint32_t kTransient = UINT32_MAX;  // SQLITE_TRANSIENT

static int print_row(Opaque /*user*/, int count, smelt::Pointer<Text> values, Opaque /*names*/) {
  for (int i = 0; i < count; ++i) {
    const Text value = *values.at(i).read();
    std::cout << (value ? *value.string() : "NULL") << (i + 1 < count ? '|' : '\n');
  }
  return 0;
}

int main(int argc, char** argv) try {
  const smelt::Wasi nothing_granted;
  sqlite_Imports imports;
  imports.wasi = nothing_granted;
  const sqlite_Instance sql = *sqlite_Instance::create(imports, {}, 256 << 20);

  const auto opened = *sql.buffer<Opaque>();
  if (*sql.call_sqlite3_open(*sql.string(":memory:"), opened) != 0) return 1;
  const Opaque db = *opened.read();

  const auto shout = *sql.callback([&](Opaque call, int /*count*/, smelt::Pointer<Opaque> values) {
    const Text given = sql.pointer<char>(*sql.call_sqlite3_value_text(*values.read()));
    std::string text = given ? *given.string() : "";
    for (char& letter : text) letter = std::toupper(letter, std::locale::classic());
    return sql.call_sqlite3_result_text(call, *sql.string(text), text.size(), kTransient);
  });
  sql.call_sqlite3_create_function(db, *sql.string("shout"), 1, kUtf8, 0, shout, 0, 0).value();

  const auto on_row = *sql.callback(print_row);
  for (int i = 1; i < argc; ++i) {
    if (*sql.call_sqlite3_exec(db, *sql.string(argv[i]), on_row, 0, 0) == 0) continue;
    std::cout << "error: " << *sql.pointer<char>(*sql.call_sqlite3_errmsg(db)).string() << '\n';
  }
} catch (const smelt::Trap& trap) {
  std::cerr << "SQLite trapped: " << trap.what() << '\n';
  return 1;
}
