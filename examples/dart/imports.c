// The numbers are those of Dart 3.12. The .mjs file beside a module shows what each one does.
//
// The stack is searched for references while a guest is being called, so these functions need no
// handles for their own variables.
#include "imports.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wctype.h>

#include "values.h"

#define CONTEXT __attribute__((unused)) void* context

// ---- Strings ----

static uint32_t is_string(CONTEXT, void* value) { return string_or_null(value) != NULL; }
static uint32_t length(CONTEXT, void* text) { return string_of(text)->length; }

static void* substring(CONTEXT, void* text, uint32_t start, uint32_t end) {
  return new_part(text, start, end);
}

static uint32_t unit_at(CONTEXT, void* value, uint32_t index) {
  const string* text = string_of(value);
  if (index >= text->length) smelt_raise(SMELT_TRAP_ARRAY_BOUNDS, NULL);
  return text->units[index];
}

static int32_t compare(CONTEXT, void* first, void* second) {
  const string *a = string_of(first), *b = string_of(second);
  for (uint32_t i = 0; i < a->length && i < b->length; ++i) {
    if (a->units[i] != b->units[i]) return a->units[i] < b->units[i] ? -1 : 1;
  }
  return (a->length > b->length) - (a->length < b->length);
}

static uint32_t equals(CONTEXT, void* a, void* b) {
  return a == b || (string_or_null(a) && string_or_null(b) && compare(NULL, a, b) == 0);
}

static uint16_t* append(uint16_t* end, const string* text) {
  memcpy(end, text->units, 2 * (size_t)text->length);
  return end + text->length;
}

static void* concat(CONTEXT, void* a, void* b) {
  void* made = new_string((uint64_t)string_of(a)->length + string_of(b)->length);
  append(append(string_of(made)->units, string_of(a)), string_of(b));
  return made;
}

static void* repeat(CONTEXT, void* text, uint32_t times) {
  void* made = new_string((uint64_t)string_of(text)->length * times);
  const string* part = string_of(text);
  string* whole = string_of(made);
  for (uint16_t* end = whole->units; end < whole->units + whole->length;) end = append(end, part);
  return made;
}

static int64_t find(const string* text, const string* wanted, int64_t from, int step) {
  for (; from >= 0 && from + wanted->length <= text->length; from += step) {
    if (memcmp(text->units + from, wanted->units, 2 * (size_t)wanted->length) == 0) return from;
  }
  return -1;
}

static double index_of(CONTEXT, void* text, void* wanted, uint32_t from) {
  return (double)find(string_of(text), string_of(wanted), from, 1);
}

static double last_index_of(CONTEXT, void* text, void* wanted, double from) {
  double last = (double)string_of(text)->length - string_of(wanted)->length;
  return (double)find(string_of(text), string_of(wanted), (int64_t)fmin(fmax(from, 0), last), -1);
}

// Counts the parts, and puts them into `parts` unless that is null.
static uint32_t cut(void* text, const string* separator, void* parts) {
  const string* whole = string_of(text);
  uint32_t count = 0;
  for (int64_t start = 0; start < whole->length + (separator->length > 0); ++count) {
    int64_t end = separator->length > 0 ? find(whole, separator, start, 1) : start + 1;
    if (end < 0) end = whole->length;
    if (parts) put(parts, count, new_part(text, (uint32_t)start, (uint32_t)end));
    start = end + separator->length;
  }
  return count;
}

static void* split(CONTEXT, void* text, void* separator) {
  void* parts = new_array(cut(text, string_of(separator), NULL));
  cut(text, string_of(separator), parts);
  return parts;
}

static void* replace_all(CONTEXT, void* text, void* old, void* replacement) {
  const array* parts = array_of(split(NULL, text, old));
  bool surrounds = string_of(old)->length == 0;
  uint64_t count = surrounds ? parts->length + 1 : parts->length - 1;
  void* made = new_string(string_of(text)->length + count * string_of(replacement)->length -
                          count * string_of(old)->length);
  uint16_t* end = string_of(made)->units;
  for (uint32_t i = 0; i < parts->length; ++i) {
    if (i > 0 || surrounds) end = append(end, string_of(replacement));
    end = append(end, string_of(smelt_handle_reference(parts->items[i])));
  }
  if (surrounds) append(end, string_of(replacement));
  return made;
}

static void* map_units(void* text, wint_t (*change)(wint_t)) {
  void* made = new_part(text, 0, UINT32_MAX);
  string* copy = string_of(made);
  for (uint32_t i = 0; i < copy->length; ++i) copy->units[i] = (uint16_t)change(copy->units[i]);
  return made;
}

static void* lower(CONTEXT, void* text) { return map_units(text, towlower); }
static void* upper(CONTEXT, void* text) { return map_units(text, towupper); }

static void* trim_left(CONTEXT, void* value) {
  const string* text = string_of(value);
  uint32_t start = 0;
  while (start < text->length && iswspace(text->units[start])) ++start;
  return new_part(value, start, text->length);
}

static void* trim_right(CONTEXT, void* value) {
  const string* text = string_of(value);
  uint32_t end = text->length;
  while (end > 0 && iswspace(text->units[end - 1])) --end;
  return new_part(value, 0, end);
}

static void* trim(CONTEXT, void* text) { return trim_left(NULL, trim_right(NULL, text)); }

// Only for messages, so it escapes nothing.
static void* quote(CONTEXT, void* text) {
  void* mark = new_text("\"");
  return concat(NULL, concat(NULL, mark, text), mark);
}

// Copies between a string and the guest's own array of 16-bit numbers.
static void copy_units(string* text, void* units, uint32_t start, bool is_outward) {
  smelt_handle* handle = NULL;
  smelt_status status = smelt_handle_create(guest, units, &handle);
  for (uint32_t i = 0; status == SMELT_OK && i < text->length; ++i) {
    smelt_value unit = {.i32 = text->units[i]};
    status = is_outward ? smelt_handle_write(handle, start + i, 'i', &unit)
                        : smelt_handle_read(handle, start + i, 'i', &unit);
    text->units[i] = (uint16_t)unit.i32;
  }
  smelt_handle_destroy(handle);
  check(status);
}

static void* from_units(CONTEXT, void* units, uint32_t start, uint32_t end) {
  void* made = new_string(end > start ? end - start : 0);
  copy_units(string_of(made), units, start, false);
  return made;
}

static uint32_t into_units(CONTEXT, void* text, void* units, uint32_t start) {
  copy_units(string_of(text), units, start, true);
  return string_of(text)->length;
}

// ---- Numbers ----

static void* long_text(CONTEXT, int64_t number, uint32_t radix) {
  if (radix < 2 || radix > 36) smelt_raise(SMELT_TRAP_HOST, "expected a radix from 2 to 36");
  char text[66] = {0};
  char* start = text + sizeof text - 1;
  uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
  do {
    *--start = "0123456789abcdefghijklmnopqrstuvwxyz"[rest % radix];
  } while ((rest /= radix) != 0);
  if (number < 0) *--start = '-';
  return new_text(start);
}

static void* int_text(CONTEXT, int32_t number, uint32_t radix) {
  return long_text(NULL, number, radix);
}

static int digit_count(double digits) { return (int)fmin(fmax(digits, 0), 100); }

static void* fixed(CONTEXT, double number, double decimals) {
  char text[512];
  snprintf(text, sizeof text, "%.*f", digit_count(decimals), number);
  return new_text(text);
}

// Returns the exponent.
static int write_exponential(char* text, size_t size, double number, int decimals) {
  snprintf(text, size, "%.*e", decimals, number);
  char* mark = strchr(text, 'e');
  int exponent = mark ? (int)strtol(mark + 1, NULL, 10) : 0;
  if (mark) snprintf(mark, size - (size_t)(mark - text), "e%+d", exponent);
  return exponent;
}

static void* exponential(CONTEXT, double number, double decimals) {
  char text[128];
  write_exponential(text, sizeof text, number, digit_count(decimals));
  return new_text(text);
}

static void* with_precision(double number, int decimals, int largest_exponent) {
  char text[128];
  int exponent = write_exponential(text, sizeof text, number, decimals);
  if (exponent < -6 || exponent > largest_exponent) return new_text(text);
  return fixed(NULL, number, decimals - exponent);
}

static void* precise(CONTEXT, double number, double digits) {
  return with_precision(number, digit_count(digits - 1), digit_count(digits - 1));
}

// The fewest digits that give the number back.
static void* double_text(CONTEXT, double number) {
  if (isnan(number)) return new_text("NaN");
  if (isinf(number)) return new_text(number < 0 ? "-Infinity" : "Infinity");
  for (int decimals = 0;; ++decimals) {
    char text[32];
    write_exponential(text, sizeof text, number, decimals);
    if (strtod(text, NULL) == number) return with_precision(number + 0.0, decimals, 20);
  }
}

static double parse(CONTEXT, void* text) {
  char buffer[800];
  char* end = NULL;
  double number = strtod(ascii(string_of(trim(NULL, text)), buffer, sizeof buffer), &end);
  return end != buffer && *end == '\0' ? number : NAN;
}

// The context is the C library's function.
static double unary(void* context, double x) { return ((double (*)(double))context)(x); }
static double binary(void* context, double x, double y) {
  return ((double (*)(double, double))context)(x, y);
}

// ---- The rest ----

static void print_line(CONTEXT, void* text) { print(string_of(text)); }
static uint32_t no(void) { return 0; }
static void* nothing(void) { return NULL; }
static double zero(void) { return 0; }
static void* empty(void) { return new_text(""); }
static void* same(CONTEXT, void* value) { return value; }
static uint32_t kind_of_string(CONTEXT, void* value) {
  return !value ? 0 : string_or_null(value) ? 1 : 2;
}
static uint32_t is_array(CONTEXT, void* value) { return array_or_null(value) != NULL; }
static double item_count(CONTEXT, void* items) { return array_of(items)->length; }

static void* item_at(CONTEXT, void* value, uint32_t index) {
  const array* items = array_of(value);
  return index < items->length ? smelt_handle_reference(items->items[index]) : NULL;
}

static double seconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double microseconds(void) { return 1e6 * seconds_on(CLOCK_MONOTONIC); }
static double date_now(void) { return floor(1e3 * seconds_on(CLOCK_REALTIME)); }

// Math.random(), which only seeds Dart's own generator. A boxed number is kept as its text.
static void* random_number(void) { return double_text(NULL, fmod(microseconds(), 1000) / 1000); }
static uint32_t kind_of_number(CONTEXT, void* value) { return value != NULL; }

typedef struct microtask {
  struct microtask* next;
  smelt_handle* callback;
} microtask;

static microtask *first_task, **end_of_tasks = &first_task;

static void schedule(CONTEXT, void* callback) {
  smelt_handle* handle = NULL;
  check(smelt_handle_create(guest, callback, &handle));
  microtask* task = malloc(sizeof *task);
  if (!task) abort();
  *task = (microtask){NULL, handle};
  *end_of_tasks = task;
  end_of_tasks = &task->next;
}

smelt_handle* next_microtask(void) {
  if (!first_task) return NULL;
  microtask task = *first_task;
  free(first_task);
  first_task = task.next;
  if (!first_task) end_of_tasks = &first_task;
  return task.callback;
}

// ---- The table ----

// The names are those of the modules "wasm:js-string", "Math" and "dart2wasm", which have none in
// common.
#define FUNCTION(name, signature, code) {name, signature, (smelt_code)code, NULL}
#define MATH(name, signature, caller) {#name, signature, (smelt_code)caller, (void*)name}

static const struct {
  const char *name, *signature;
  smelt_code code;
  void* context;
} functions[] = {
    FUNCTION("charCodeAt", "xi:i", unit_at),
    FUNCTION("compare", "xx:i", compare),
    FUNCTION("concat", "xx:x", concat),
    FUNCTION("equals", "xx:i", equals),
    FUNCTION("fromCharCodeArray", "yii:x", from_units),
    FUNCTION("intoCharCodeArray", "xyi:i", into_units),
    FUNCTION("length", "x:i", length),
    FUNCTION("substring", "xii:x", substring),
    FUNCTION("test", "x:i", is_string),
    MATH(acos, "F:F", unary),
    MATH(asin, "F:F", unary),
    MATH(atan, "F:F", unary),
    MATH(atan2, "FF:F", binary),
    MATH(cos, "F:F", unary),
    MATH(exp, "F:F", unary),
    MATH(log, "F:F", unary),
    MATH(pow, "FF:F", binary),
    MATH(sin, "F:F", unary),
    MATH(tan, "F:F", unary),
    FUNCTION("_4", "x:F", parse),
    FUNCTION("_5", ":F", date_now),
    FUNCTION("_7", "F:F", zero),  // the time zone
    FUNCTION("_8", "x:F", parse),
    FUNCTION("_9", ":i", no),
    FUNCTION("_10", ":F", microseconds),
    FUNCTION("_11", ":F", date_now),
    FUNCTION("_29", "x:x", quote),
    FUNCTION("_30", "x:", print_line),
    FUNCTION("_31", "x:i", kind_of_string),
    FUNCTION("_32", "xxx:x", replace_all),
    FUNCTION("_34", "x:x", lower),
    FUNCTION("_35", "x:x", upper),
    FUNCTION("_36", "x:x", trim),
    FUNCTION("_37", "x:x", trim_left),
    FUNCTION("_38", "x:x", trim_right),
    FUNCTION("_39", "xi:x", repeat),
    FUNCTION("_40", "xxi:F", index_of),
    FUNCTION("_41", "xxF:F", last_index_of),
    FUNCTION("_42", "xx:x", split),
    FUNCTION("_43", "xx:i", equals),
    FUNCTION("_156", "x:x", random_number),
    FUNCTION("_159", ":x", empty),
    FUNCTION("_176", "a:", schedule),
    FUNCTION("_178", ":x", empty),  // these three are for stack traces
    FUNCTION("_179", "x:x", empty),
    FUNCTION("_221", "x:x", nothing),
    FUNCTION("_185", "x:i", no),  // whether it is undefined
    FUNCTION("_191", "xx:i", equals),
    FUNCTION("_192", "x:F", parse),
    FUNCTION("_193", "x:i", kind_of_number),
    FUNCTION("_212", "x:x", same),
    FUNCTION("_247", "x:i", is_array),
    FUNCTION("_257", "x:F", item_count),
    FUNCTION("_259", "xi:x", item_at),
    FUNCTION("_315", "ii:x", int_text),
    FUNCTION("_316", "Ii:x", long_text),
    FUNCTION("_317", "F:x", double_text),
    FUNCTION("_318", "FF:x", fixed),
    FUNCTION("_320", "FF:x", exponential),
    FUNCTION("_321", "FF:x", precise),
};

// It ignores digests, and whether a reference may be null.
static bool has_shape(const char* signature, const char* shape) {
  for (; *signature; ++signature) {
    if (*signature == '{') {
      signature = strchr(signature, '}');
    } else if (*signature != '!' && *signature != *shape++) {
      return false;
    }
  }
  return *shape == '\0';
}

smelt_extern find_function(const smelt_import* import) {
  for (size_t i = 0; i < sizeof functions / sizeof *functions; ++i) {
    if (strcmp(functions[i].name, import->name.bytes) == 0 &&
        has_shape(import->item.type, functions[i].signature)) {
      return (smelt_extern){SMELT_FUNC,
                            {{import->item.type, functions[i].code, functions[i].context, NULL}}};
    }
  }
  return smelt_trapping_import(import);
}
