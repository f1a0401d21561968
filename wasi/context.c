// A context's arguments, variables and settings.
#include "wasi/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "wasi/context.h"

// Makes room for one more string of `size` bytes, its NUL included, and returns that room.
static char* append(wasi_strings* strings, size_t size) {
  if (size > INT32_MAX - strings->size) return NULL;
  uint32_t needed = strings->size + (uint32_t)size;
  if (needed > strings->capacity) {
    char* bytes = realloc(strings->bytes, (size_t)needed * 2);
    if (!bytes) return NULL;
    strings->bytes = bytes;
    strings->capacity = needed * 2;
  }
  strings->size = needed;
  strings->count++;
  return strings->bytes + needed - size;
}

int smelt_wasi_add_argument(smelt_wasi* wasi, const char* argument) {
  size_t size = strlen(argument) + 1;
  char* room = append(&wasi->arguments, size);
  if (!room) return ENOMEM;
  memcpy(room, argument, size);
  return 0;
}

int smelt_wasi_set_variable(smelt_wasi* wasi, const char* name, const char* value) {
  if (!*name || strchr(name, '=')) return EINVAL;
  wasi_strings* variables = &wasi->variables;
  size_t prefix = strlen(name) + 1;
  size_t value_size = strlen(value) + 1;
  char* added = append(variables, prefix + value_size);
  if (!added) return ENOMEM;
  memcpy(added, name, prefix);
  added[prefix - 1] = '=';
  memcpy(added + prefix, value, value_size);

  for (char* old = variables->bytes; old != added; old += strlen(old) + 1) {
    if (strncmp(old, added, prefix) != 0) continue;
    variables->size -= (uint32_t)strlen(old) + 1;
    variables->count--;
    memmove(old, old + strlen(old) + 1, variables->size - (size_t)(old - variables->bytes));
    break;
  }
  return 0;
}

void smelt_wasi_set_spawner(smelt_wasi* wasi, smelt_wasi_spawner spawner, void* user) {
  wasi->spawner = spawner;
  wasi->spawner_user = user;
}

void smelt_wasi_limit_descriptors(smelt_wasi* wasi, uint32_t count) {
  wasi->descriptor_limit = count;
}

void smelt_wasi_trace(smelt_wasi* wasi, int host_fd) { wasi->trace_fd = host_fd; }

void smelt_wasi_use_portable_resolver(smelt_wasi* wasi) { wasi->portable_resolver = true; }

void smelt_wasi_set_memory(smelt_wasi* wasi, const smelt_memory* memory) { wasi->memory = memory; }

uint32_t smelt_wasi_exit_code(const smelt_wasi* wasi) { return wasi->exit_code; }
