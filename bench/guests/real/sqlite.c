// SQLite, in memory: fills a shop's tables through prepared statements, then runs sqlite.sql.

#include <sqlite3.h>
#include <stdio.h>
#include <string.h>

#include "corpus.h"
#include "driver.h"

enum { kCustomers = 600, kProducts = 300, kOrders = 4000 };

static const char kSchema[] =
    "CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, region INTEGER, age INTEGER);"
    "CREATE TABLE products(id INTEGER PRIMARY KEY, name TEXT, category INTEGER, price INTEGER);"
    "CREATE TABLE orders(id INTEGER PRIMARY KEY, note TEXT, customer INTEGER, product INTEGER);"
    "CREATE INDEX orders_by_customer ON orders(customer);";

static const char kQueries[] = {
#embed "sqlite.sql" suffix(, 0)
};

static void check(sqlite3* db, int status, int expected) {
  if (status != expected) bench_require(0, sqlite3_errmsg(db));
}

static int digest_row(void* context, int count, char** values, char** names) {
  (void)names;
  uint64_t* digest = context;
  for (int i = 0; i < count; i++) {
    *digest = corpus_digest(*digest, values[i], values[i] ? strlen(values[i]) : 0);
  }
  return 0;
}

static uint64_t execute(sqlite3* db, const char* sql) {
  uint64_t digest = 0;
  check(db, sqlite3_exec(db, sql, digest_row, &digest, NULL), SQLITE_OK);
  return digest;
}

// Every table has three words of text and two numbers, which go from 1 to these limits.
static void fill(sqlite3* db, const char* table, int rows, int first_limit, int second_limit) {
  char text[128];
  uint64_t seed = (uint64_t)rows;
  sqlite3_stmt* insert;
  snprintf(text, sizeof text, "INSERT INTO %s VALUES(NULL, ? || ' ' || ? || ' ' || ?, ?, ?)",
           table);
  check(db, sqlite3_prepare_v2(db, text, -1, &insert, NULL), SQLITE_OK);
  for (int row = 0; row < rows; row++) {
    for (int i = 1; i <= 3; i++) sqlite3_bind_text(insert, i, corpus_word(&seed), -1, NULL);
    sqlite3_bind_int(insert, 4, 1 + (int)(bench_random(&seed) >> 33) % first_limit);
    sqlite3_bind_int(insert, 5, 1 + (int)(bench_random(&seed) >> 33) % second_limit);
    check(db, sqlite3_step(insert), SQLITE_DONE);
    sqlite3_reset(insert);
  }
  sqlite3_finalize(insert);
}

static uint64_t iterate(void) {
  sqlite3* db;
  bench_require(sqlite3_open(":memory:", &db) == SQLITE_OK, "opening the database");
  execute(db, kSchema);
  execute(db, "BEGIN");
  fill(db, "customers", kCustomers, 20, 90);
  fill(db, "products", kProducts, 12, 20000);
  fill(db, "orders", kOrders, kCustomers, kProducts);
  execute(db, "COMMIT");
  const uint64_t digest = execute(db, kQueries);
  check(db, sqlite3_close(db), SQLITE_OK);
  return digest;
}

const BenchProgram bench_programs[] = {{"sqlite", NULL, iterate, NULL}, {0}};
