// Whether what a host gives matches a module's imports (specification, section 3.3), and the
// message if it does not.
#include <smelt/threading.h>

#include "internal.h"
#include "javascript.h"

static bool is_subtype(const char* given, const char* wanted) {
  if (wanted[0] == '!' && given[0] != '!') return false;
  given += given[0] == '!';
  wanted += wanted[0] == '!';
  return strcmp(given, wanted) == 0 || (given[0] == '(' && wanted[0] == 'r');
}

static bool limits_match(uint64_t size, bool has_maximum, uint64_t maximum, uint64_t wanted_minimum,
                         bool wants_maximum, uint64_t wanted_maximum) {
  return size >= wanted_minimum && (!wants_maximum || (has_maximum && maximum <= wanted_maximum));
}

static bool memory_matches(const smelt_memory* memory, const smelt_memory_type* wanted) {
  const smelt_memory_type* given = &memory->type;
  return given->is64 == wanted->is64 && given->shared == wanted->shared &&
         given->page_size_log2 == wanted->page_size_log2 &&
         limits_match(smelt_memory_size(memory) >> given->page_size_log2, given->has_maximum,
                      given->maximum, wanted->minimum, wanted->has_maximum, wanted->maximum);
}

static bool table_matches(const smelt_table* table, const smelt_table_type* wanted) {
  const smelt_table_type* given = &table->type;
  return given->is64 == wanted->is64 && strcmp(given->element, wanted->element) == 0 &&
         limits_match(table->size, given->has_maximum, given->maximum, wanted->minimum,
                      wanted->has_maximum, wanted->maximum);
}

static bool global_matches(const smelt_global* global, const smelt_item* wanted) {
  if (global->is_mutable != wanted->is_mutable) return false;
  return wanted->is_mutable ? strcmp(global->type, wanted->type) == 0
                            : is_subtype(global->type, wanted->type);
}

static bool is_present(const smelt_extern* given) {
  switch (given->kind) {
    case SMELT_FUNC: return given->as.func.code && given->as.func.signature;
    case SMELT_TABLE: return given->as.table;
    case SMELT_MEMORY: return given->as.memory;
    case SMELT_GLOBAL: return given->as.global.value && given->as.global.type;
    case SMELT_TAG: return given->as.tag;
    default: return false;
  }
}

static bool matches(const smelt_extern* given, const smelt_item* wanted) {
  if (given->kind != wanted->kind) return false;
  switch (wanted->kind) {
    case SMELT_FUNC: return strcmp(given->as.func.signature, wanted->type) == 0;
    case SMELT_TABLE: return table_matches(given->as.table, wanted->table);
    case SMELT_MEMORY: return memory_matches(given->as.memory, wanted->memory);
    case SMELT_GLOBAL: return global_matches(&given->as.global, wanted);
    default: return strcmp(given->as.tag->signature, wanted->type) == 0;
  }
}

// Null if the import is satisfied.
static const char* link_problem(const smelt_extern* given, const smelt_item* wanted) {
  if (!given || !is_present(given)) return "unknown import";
  const smelt_collector* collector = smelt_collector_if_any();
  if (!matches(given, wanted) && !(collector && collector->matches(given, wanted)))
    return "incompatible import type for";
  if (wanted->kind == SMELT_MEMORY && wanted->memory->guarded && !given->as.memory->type.guarded) {
    return "a memory with guard pages is needed for";
  }
  return NULL;
}

// ---- The list of problems ----

static SMELT_THREAD_LOCAL char* latest_list;

static void forget_list(void) {
  free(latest_list);
  latest_list = NULL;
}

static char* allocate_list(size_t size) {
  static SMELT_THREAD_LOCAL smelt_farewell farewell;
  smelt_at_thread_end(&farewell, forget_list);
  forget_list();
  return latest_list = malloc(size);
}

// Returns the list's length. With a null `list` it only measures.
static size_t write_problems(const smelt_module* module, const smelt_extern* imports, char* list,
                             size_t size) {
  size_t length = 0;
  bool needs_javascript = false;
  for (uint32_t i = 0; i < module->import_count; ++i) {
    const smelt_import* import = &module->imports[i];
    const char* problem = link_problem(imports ? &imports[i] : NULL, &import->item);
    if (!problem) continue;
    length += (size_t)snprintf(list ? list + length : NULL, list ? size - length : 0,
                               "%s%s \"%s\" \"%s\"", length > 0 ? "\n" : "", problem,
                               import->module.bytes, import->name.bytes);
    needs_javascript |= smelt_is_javascript_import(import->module.bytes, import->name.bytes);
  }
  if (!needs_javascript) return length;
  return length + (size_t)snprintf(list ? list + length : NULL, list ? size - length : 0, "\n%s",
                                   SMELT_NEEDS_JAVASCRIPT);
}

smelt_status smelt_check_imports(const smelt_module* module, const smelt_extern* imports) {
  size_t length = write_problems(module, imports, NULL, 0);
  if (length == 0) return SMELT_OK;
  char* list = allocate_list(length + 1);
  if (list) write_problems(module, imports, list, length + 1);
  return smelt_fail_with(SMELT_ERROR_LINK, list ? list : "some imports are missing");
}
