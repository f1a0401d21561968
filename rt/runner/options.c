// Reads the run options. The smelt command and every built executable share this code.
#include "wasi/system.h"

#include <arpa/inet.h>
#include <smelt/runner.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "options.h"

typedef struct unit {
  char name[4];
  uint64_t factor;  // zero ends a list
} unit;

enum { KIB = 1 << 10, MIB = 1 << 20, GIB = 1 << 30, SECOND = 1000000 };

static const unit count_units[] = {{"", 1}, {"", 0}};
static const unit size_units[] = {{"", 1},      {"B", 1},        {"K", KIB},         {"M", MIB},
                                  {"G", GIB},   {"KiB", KIB},    {"MiB", MIB},       {"GiB", GIB},
                                  {"kB", 1000}, {"MB", 1000000}, {"GB", 1000000000}, {"", 0}};
static const unit duration_units[] = {{"", SECOND},
                                      {"us", 1},
                                      {"ms", 1000},
                                      {"s", SECOND},
                                      {"m", 60ULL * SECOND},
                                      {"min", 60ULL * SECOND},
                                      {"h", 3600ULL * SECOND},
                                      {"", 0}};

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Reads digits, perhaps a fraction, and one of the units.
static bool read_quantity(const char* text, const unit* units, uint64_t* value) {
  if (!is_digit(*text)) return false;
  uint64_t digits = 0;
  uint64_t divisor = 1;
  bool in_fraction = false;
  for (; is_digit(*text) || (*text == '.' && !in_fraction && units != count_units); text++) {
    if (*text == '.') {
      in_fraction = true;
    } else if (__builtin_mul_overflow(digits, 10, &digits) ||
               __builtin_add_overflow(digits, *text - '0', &digits) ||
               __builtin_mul_overflow(divisor, in_fraction ? 10 : 1, &divisor)) {
      return false;
    }
  }
  while (units->factor && strcasecmp(text, units->name) != 0) units++;
  if (!units->factor || __builtin_mul_overflow(digits, units->factor, value)) return false;
  *value /= divisor;
  return true;
}

static bool read_between(const char* text, const unit* units, uint64_t least, uint64_t most,
                         uint64_t* value) {
  return read_quantity(text, units, value) && *value >= least && *value <= most;
}

bool smelt_runner_read_address(const char* text, runner_address* address) {
  const char* colon = strrchr(text, ':');
  char host[64];
  uint64_t port = 0;
  if (!colon || (size_t)(colon - text) >= sizeof host) return false;
  if (!read_between(colon + 1, count_units, 0, UINT16_MAX, &port)) return false;
  size_t length = (size_t)(colon - text);
  memcpy(host, text, length);
  host[length] = '\0';
  memset(address, 0, sizeof *address);
  if (host[0] == '[' && host[length - 1] == ']') {
    host[length - 1] = '\0';
    address->v6.sin6_family = AF_INET6;
    address->v6.sin6_port = htons((uint16_t)port);
    return inet_pton(AF_INET6, host + 1, &address->v6.sin6_addr) == 1;
  }
  address->v4.sin_family = AF_INET;
  address->v4.sin_port = htons((uint16_t)port);
  const char* numeric = strcmp(host, "localhost") == 0 ? "127.0.0.1" : host;
  return inet_pton(AF_INET, numeric, &address->v4.sin_addr) == 1;
}

// These two return null, or what the option's value should have been.

static const char* check_grant(runner_option option, const char* value) {
  if (option == RUNNER_ENV) return *value && *value != '=' ? NULL : "NAME or NAME=VALUE";
  if (option == RUNNER_LISTEN) {
    runner_address address;
    return smelt_runner_read_address(value, &address) ? NULL : "an address such as 127.0.0.1:8080";
  }
  const char* separator = strstr(value, "::");
  return *value && separator != value && (!separator || separator[2]) ? NULL
                                                                      : "HOST or HOST::GUEST";
}

static const char* apply(runner_options* options, runner_option option, const char* value) {
  switch (option) {
    case RUNNER_DIR:
    case RUNNER_DIR_RO:
    case RUNNER_ENV:
    case RUNNER_LISTEN:
      options->grants[options->grant_count++] = (runner_grant){option, value};
      return check_grant(option, value);
    case RUNNER_INVOKE: options->invoke = value; break;
    case RUNNER_ARGV0: options->argv0 = value; break;
    case RUNNER_TIMEOUT:
      options->timeout_text = value;
      return read_between(value, duration_units, 1, (uint64_t)INT32_MAX * SECOND,
                          &options->timeout_microseconds)
                 ? NULL
                 : "a duration above zero, such as 2s or 500ms";
    case RUNNER_MAX_MEMORY:
      return read_between(value, size_units, 1, UINT64_MAX, &options->limits.memory_bytes)
                 ? NULL
                 : "a size above zero, such as 64MiB";
    case RUNNER_MAX_STACK:
      return read_between(value, size_units, 16ULL * KIB, SIZE_MAX / 2, &options->max_stack)
                 ? NULL
                 : "a size of at least 16KiB";
    case RUNNER_MAX_TABLE_ELEMENTS:
      return read_between(value, count_units, 1, UINT64_MAX, &options->limits.table_elements)
                 ? NULL
                 : "a number above zero";
    case RUNNER_MAX_THREADS:
      options->limits_threads = true;
      return read_between(value, count_units, 0, INT32_MAX, &options->max_threads) ? NULL
                                                                                   : "a number";
    case RUNNER_MAX_OPEN_FILES:
      return read_between(value, count_units, 3, INT32_MAX, &options->max_open_files)
                 ? NULL
                 : "a number of at least 3";
    case RUNNER_TRACE_WASI: options->trace_wasi = true; break;
    case RUNNER_TRAP_UNKNOWN_IMPORTS: options->trap_unknown_imports = true; break;
  }
  return NULL;
}

static const struct {
  char name[24];
  bool takes_value;
} known[] = {
#define SMELT_RUN_OPTION(id, name, value, help) {name, sizeof(value) > 1},
#include "options.def"
};
enum { KNOWN_COUNT = sizeof known / sizeof *known };

// Finds the option in "--name" or "--name=value". KNOWN_COUNT if there is none.
static size_t find_option(const char* word, const char** value) {
  size_t length = strcspn(word, "=");
  *value = word[length] ? word + length + 1 : NULL;
  size_t i = 0;
  while (i < KNOWN_COUNT && (strncmp(word, known[i].name, length) != 0 || known[i].name[length])) {
    i++;
  }
  return i;
}

bool smelt_runner_read_options(runner_options* options, const char* const* words, char* message,
                               size_t message_size) {
  size_t count = 0;
  while (words && words[count]) count++;
  if (count == 0) return true;
  runner_grant* grants = realloc(options->grants, (options->grant_count + count) * sizeof *grants);
  if (!grants) {
    snprintf(message, message_size, "out of memory");
    return false;
  }
  options->grants = grants;

  for (size_t i = 0; i < count; i++) {
    const char* value = NULL;
    size_t option = find_option(words[i], &value);
    if (option == KNOWN_COUNT || (value && !known[option].takes_value)) {
      snprintf(message, message_size, "unknown run option '%s'", words[i]);
      return false;
    }
    if (!value) value = known[option].takes_value ? words[++i] : "";
    if (!value) {
      snprintf(message, message_size, "%s needs a value", known[option].name);
      return false;
    }
    const char* expected = apply(options, (runner_option)option, value);
    if (expected) {
      snprintf(message, message_size, "%s '%s': expected %s", known[option].name, value, expected);
      return false;
    }
  }
  return true;
}

bool smelt_runner_check_options(const char* const* options, char* message, size_t message_size) {
  runner_options read = {0};
  bool good = smelt_runner_read_options(&read, options, message, message_size);
  free(read.grants);
  return good;
}

static const char blanks[] = " \t\r\n";

// Copies one word without its quoting. Returns where it ends, or null inside a quotation.
static const char* copy_word(const char* text, char** out) {
  char quote = '\0';
  for (; *text && (quote || !strchr(blanks, *text)); text++) {
    if (quote && *text == quote) {
      quote = '\0';
    } else if (!quote && (*text == '\'' || *text == '"')) {
      quote = *text;
    } else {
      if (*text == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\$`", text[1])))) {
        text++;
      }
      *(*out)++ = *text;
    }
  }
  *(*out)++ = '\0';
  return quote ? NULL : text;
}

char** smelt_runner_split_words(const char* text) {
  size_t length = strlen(text);
  size_t most = length / 2 + 2;
  char** words = (char**)malloc(most * sizeof(char*) + length + 1);
  if (!words) return NULL;
  char* out = (char*)(words + most);
  size_t count = 0;
  for (text += strspn(text, blanks); *text; text += strspn(text, blanks)) {
    words[count++] = out;
    text = copy_word(text, &out);
    if (!text) {
      free((void*)words);
      return NULL;
    }
  }
  words[count] = NULL;
  return words;
}
