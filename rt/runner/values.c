// Reads the arguments of --invoke and prints its results.
#include "wasi/system.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "values.h"

const char* smelt_runner_next_type(const char* type) {
  if (*type == '!') type++;
  for (int depth = 0;;) {
    depth += (*type == '(' || *type == '{') - (*type == ')' || *type == '}');
    type++;
    if (depth == 0 && *type != '{') return type;
  }
}

const char* smelt_runner_type_name(const char* type) {
  switch (*type) {
    case 'i': return "i32";
    case 'I': return "i64";
    case 'f': return "f32";
    case 'F': return "f64";
    case 'v': return "v128";
    case 'x': return "externref";
    case 'e': return "exnref";
    case '!': return "non-null reference";
    case 'r':
    case 'c':
    case '(': return "funcref";
    default: return "reference";
  }
}

static bool has_hex_prefix(const char* text) {
  return text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
}

static bool read_integer(const char* text, uint64_t most, uint64_t* value) {
  bool negative = *text == '-';
  if (negative || *text == '+') text++;
  if (!isdigit((unsigned char)*text)) return false;
  char* end = NULL;
  errno = 0;
  uint64_t magnitude = strtoull(text, &end, has_hex_prefix(text) ? 16 : 10);
  *value = negative ? 0 - magnitude : magnitude;
  return !*end && errno == 0 && magnitude <= (negative ? most / 2 + 1 : most);
}

// Lane 0 is the low half of the number.
static bool read_vector(const char* text, smelt_value* value) {
  if (!has_hex_prefix(text) || !text[2] || strlen(text + 2) > 32) return false;
  uint64_t low = 0;
  uint64_t high = 0;
  for (text += 2; *text; text++) {
    int digit = tolower((unsigned char)*text);
    if (!isxdigit(digit)) return false;
    high = high << 4 | low >> 60;
    low = low << 4 | (uint64_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
  }
  value->v128 = (smelt_v128){low, high};
  return true;
}

bool smelt_runner_read_value(const char* type, const char* text, smelt_value* value) {
  char* end = NULL;
  uint64_t integer = 0;
  switch (*type) {
    case 'i':
      if (!read_integer(text, UINT32_MAX, &integer)) return false;
      value->i32 = (uint32_t)integer;
      return true;
    case 'I': return read_integer(text, UINT64_MAX, &value->i64);
    case 'f': value->f32 = strtof(text, &end); return end != text && !*end;
    case 'F': value->f64 = strtod(text, &end); return end != text && !*end;
    case 'v': return read_vector(text, value);
    default: value->ref = NULL; return *type != '!' && strcmp(text, "null") == 0;
  }
}

static void add_float(smelt_line* line, double value, bool single) {
  if (!isfinite(value)) {
    smelt_line_add(line, "%s", isnan(value) ? "NaN" : value < 0 ? "-inf" : "inf");
    return;
  }
  char text[32];
  int decimals = 0;
  for (;; decimals++) {
    snprintf(text, sizeof text, "%.*e", decimals, value);
    if (decimals == 16 || (single ? strtof(text, NULL) : strtod(text, NULL)) == value) break;
  }
  int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
  if (exponent < -6 || exponent > 20) {
    smelt_line_add(line, "%s", text);
  } else {
    smelt_line_add(line, "%.*f", decimals > exponent ? decimals - exponent : 0, value);
  }
}

void smelt_runner_add_value(smelt_line* line, const char* type, smelt_value value) {
  switch (*type) {
    case 'i': smelt_line_add(line, "%" PRId32, (int32_t)value.i32); break;
    case 'I': smelt_line_add(line, "%" PRId64, (int64_t)value.i64); break;
    case 'f': add_float(line, value.f32, true); break;
    case 'F': add_float(line, value.f64, false); break;
    case 'v':
      smelt_line_add(line, "0x%016" PRIx64 "%016" PRIx64, value.v128[1], value.v128[0]);
      break;
    default:
      smelt_line_add(line, value.ref ? "<%s>" : "<null %s>",
                     smelt_runner_type_name(type + (*type == '!')));
  }
}
