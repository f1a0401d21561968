// The functions, globals, tables and memories of "spectest". The functions print to standard error.
#include "spectest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define UNUSED __attribute__((unused))

static void print(UNUSED void* context) {}

static void print_i32(UNUSED void* context, uint32_t value) {
  fprintf(stderr, "%" PRId32 " : i32\n", (int32_t)value);
}

static void print_i64(UNUSED void* context, uint64_t value) {
  fprintf(stderr, "%" PRId64 " : i64\n", (int64_t)value);
}

static void print_f32(UNUSED void* context, float value) {
  fprintf(stderr, "%.9g : f32\n", (double)value);
}

static void print_f64(UNUSED void* context, double value) {
  fprintf(stderr, "%.17g : f64\n", value);
}

static void print_i32_f32(void* context, uint32_t first, float second) {
  print_i32(context, first);
  print_f32(context, second);
}

static void print_f64_f64(void* context, double first, double second) {
  print_f64(context, first);
  print_f64(context, second);
}

static uint32_t global_i32 = 666;
static uint64_t global_i64 = 666;
static float global_f32 = 666.6F;
static double global_f64 = 666.6;

#define FUNCTION(name, signature)                 \
  {                                               \
    #name, {                                      \
      SMELT_FUNC, {                               \
        .func = { signature, (smelt_code)(name) } \
      }                                           \
    }                                             \
  }
#define GLOBAL(name, type)                 \
  {                                        \
    #name, {                               \
      SMELT_GLOBAL, {                      \
        .global = { &(name), type, false } \
      }                                    \
    }                                      \
  }

static const struct {
  const char* name;
  smelt_extern value;
} constant_exports[] = {
    FUNCTION(print, ":"),           FUNCTION(print_i32, "i:"), FUNCTION(print_i64, "I:"),
    FUNCTION(print_f32, "f:"),      FUNCTION(print_f64, "F:"), FUNCTION(print_i32_f32, "if:"),
    FUNCTION(print_f64_f64, "FF:"), GLOBAL(global_i32, "i"),   GLOBAL(global_i64, "I"),
    GLOBAL(global_f32, "f"),        GLOBAL(global_f64, "F"),
};

static const smelt_extern missing = {.kind = SMELT_MISSING};

// Tables and memories are made on first use.
static smelt_extern table_export(bool is64) {
  static smelt_table tables[2];
  smelt_table* table = &tables[is64];
  const smelt_table_type type = {
      .element = "r", .minimum = 10, .maximum = 20, .has_maximum = true, .is64 = is64};
  if (table->size == 0 && smelt_table_init(table, &type, NULL) != SMELT_OK) return missing;
  return (smelt_extern){SMELT_TABLE, {.table = table}};
}

static smelt_extern memory_export(bool shared, bool guarded) {
  static smelt_memory memories[2];
  smelt_memory* memory = &memories[shared];
  const smelt_memory_type type = {.minimum = 1,
                                  .maximum = 2,
                                  .has_maximum = true,
                                  .shared = shared,
                                  .page_size_log2 = 16,
                                  .guarded = guarded};
  if (memory->size == 0 && smelt_memory_init(memory, &type, NULL) != SMELT_OK) return missing;
  return (smelt_extern){SMELT_MEMORY, {.memory = memory}};
}

static bool is_named(smelt_name name, const char* text) {
  return name.length == strlen(text) && memcmp(name.bytes, text, name.length) == 0;
}

smelt_extern smelt_spectest_export(smelt_name name, bool guarded) {
  for (size_t i = 0; i < sizeof constant_exports / sizeof *constant_exports; ++i) {
    if (is_named(name, constant_exports[i].name)) return constant_exports[i].value;
  }
  if (is_named(name, "table")) return table_export(false);
  if (is_named(name, "table64")) return table_export(true);
  if (is_named(name, "memory")) return memory_export(false, guarded);
  if (is_named(name, "shared_memory")) return memory_export(true, guarded);
  return missing;
}
