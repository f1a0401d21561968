// Digits, perhaps a fraction, and a unit from a table.
#include "quantity.h"

#include <string.h>
#include <strings.h>

typedef struct unit {
  runner_quantity kind;
  char name[4];
  uint64_t factor;
} unit;

static const unit units[] = {
    {RUNNER_COUNT, "", 1},
    {RUNNER_SIZE, "", 1},
    {RUNNER_SIZE, "B", 1},
    {RUNNER_SIZE, "K", 1ULL << 10},
    {RUNNER_SIZE, "M", 1ULL << 20},
    {RUNNER_SIZE, "G", 1ULL << 30},
    {RUNNER_SIZE, "T", 1ULL << 40},
    {RUNNER_SIZE, "KiB", 1ULL << 10},
    {RUNNER_SIZE, "MiB", 1ULL << 20},
    {RUNNER_SIZE, "GiB", 1ULL << 30},
    {RUNNER_SIZE, "TiB", 1ULL << 40},
    {RUNNER_SIZE, "kB", 1000},
    {RUNNER_SIZE, "MB", 1000000},
    {RUNNER_SIZE, "GB", 1000000000},
    {RUNNER_SIZE, "TB", 1000000000000},
    {RUNNER_DURATION, "", 1000000},
    {RUNNER_DURATION, "us", 1},
    {RUNNER_DURATION, "ms", 1000},
    {RUNNER_DURATION, "s", 1000000},
    {RUNNER_DURATION, "m", 60 * 1000000ULL},
    {RUNNER_DURATION, "min", 60 * 1000000ULL},
    {RUNNER_DURATION, "h", 3600 * 1000000ULL},
};

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Only a size may have blanks around its unit.
static const char* skip_blanks(const char* text, runner_quantity kind) {
  return kind == RUNNER_SIZE ? text + strspn(text, " \t\r\n") : text;
}

// Zero if the text is not a unit of this kind.
static uint64_t factor_of(const char* text, runner_quantity kind) {
  text = skip_blanks(text, kind);
  for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
    size_t length = strlen(units[i].name);
    if (units[i].kind == kind && strncasecmp(text, units[i].name, length) == 0 &&
        *skip_blanks(text + length, kind) == '\0') {
      return units[i].factor;
    }
  }
  return 0;
}

bool smelt_runner_read_quantity(const char* text, runner_quantity kind, uint64_t* value) {
  if (!is_digit(*text)) return false;
  uint64_t digits = 0;
  uint64_t divisor = 1;
  bool in_fraction = false;
  for (; is_digit(*text) || (*text == '.' && !in_fraction && kind != RUNNER_COUNT); text++) {
    if (*text == '.') {
      in_fraction = true;
    } else if (__builtin_mul_overflow(digits, 10, &digits) ||
               __builtin_add_overflow(digits, *text - '0', &digits) ||
               __builtin_mul_overflow(divisor, in_fraction ? 10 : 1, &divisor)) {
      return false;
    }
  }
  uint64_t factor = factor_of(text, kind);
  if (factor == 0 || __builtin_mul_overflow(digits, factor, value)) return false;
  *value /= divisor;
  return true;
}
