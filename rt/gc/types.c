// The process's types. Modules that define the same type give it the same name, and the first to
// have an instance makes its record. Records are copies and are never freed, since a library may
// go.
#include <smelt/threading.h>

#include "common.h"

enum { DIGEST_LENGTH = 48, KEY_LENGTH = 16 };

typedef struct known_type {
  smelt_type type;
  smelt_keyed entry;
  char digest[DIGEST_LENGTH];
  const smelt_type* lineage[];  // and then the fields
} known_type;

static smelt_lock types_lock = SMELT_UNLOCKED;
static smelt_key_table known_types;

// ---- Spellings ----

char smelt_kind_of_type(const char* type) {
  type += *type == '!';
  if (strchr("aqjsyn", *type)) return 'a';
  if (strchr("rRc(", *type)) return 'r';
  if (strchr("xX", *type)) return 'x';
  if (strchr("eE", *type)) return 'e';
  return (char)(strchr("bh", *type) ? 'i' : *type);
}

// The digest in "s{...}", or in front of a signature. Null if there is none.
static const char* digest_in(const char* text) {
  text += *text && text[1] == '{' && strchr("syc", *text);
  return *text == '{' && strspn(text + 1, "0123456789abcdef") == DIGEST_LENGTH ? text + 1 : NULL;
}

static uintptr_t key_of(const char* text, size_t length) {
  uintptr_t key = 0;
  for (size_t i = 0; i < length; ++i) key = key * 31 + (uint8_t)text[i];
  return key;
}

static const smelt_type* find_locked(const char* text) {
  const char* digest = digest_in(text);
  for (const smelt_keyed* entry = NULL;
       digest && (entry = smelt_key_table_find(&known_types, key_of(digest, KEY_LENGTH), entry));) {
    const known_type* known = entry->owner;
    if (memcmp(known->digest, digest, DIGEST_LENGTH) == 0) return &known->type;
  }
  return NULL;
}

static const smelt_type* find(const char* text) {
  smelt_lock_take(&types_lock);
  const smelt_type* type = find_locked(text);
  smelt_lock_leave(&types_lock);
  return type;
}

// ---- Subtyping (specification, section 3.3) ----

static bool descends(const smelt_type* given, const smelt_type* wanted) {
  return given && wanted && given->depth >= wanted->depth &&
         given->lineage[wanted->depth] == wanted;
}

bool smelt_is_subsignature(const char* given, const char* wanted) {
  return strcmp(given, wanted) == 0 ||
         (*given == '{' && *wanted == '{' && descends(find(given), find(wanted)));
}

bool smelt_is_subtype(const char* given, const char* wanted) {
  if (*wanted == '!' && *given != '!') return false;
  given += *given == '!';
  wanted += *wanted == '!';
  if (strcmp(given, wanted) == 0) return true;
  char kind = smelt_kind_of_type(wanted);
  if (!*given || !strchr("axre", kind) || smelt_kind_of_type(given) != kind) return false;
  if (*wanted == kind || strchr("nRXE", *given)) return true;
  if (digest_in(wanted)) return descends(find(given), find(wanted));
  return *wanted == 'q' ? *given != 'a' : *wanted == *given && *wanted != '(';
}

bool smelt_has_type(const void* reference, const char* type) {
  if (!reference) return *type != '!';
  type += *type == '!';
  if (*type == smelt_kind_of_type(type)) return true;
  if (strchr("nRXE", *type)) return false;
  if (*type == 'c') return descends(find(((const smelt_func*)reference)->signature), find(type));
  if (*type == '(') {
    const char* signature = ((const smelt_func*)reference)->signature;
    size_t length = strlen(signature);
    return length + 2 == strlen(type) && memcmp(signature, type + 1, length) == 0;
  }
  if ((uintptr_t)reference & 1) return *type == 'q' || *type == 'j';
  const smelt_type* own = ((const smelt_object*)reference)->type;
  if (own->form != SMELT_FORM_STRUCT && own->form != SMELT_FORM_ARRAY) return false;
  if (digest_in(type)) return descends(own, find(type));
  return *type == 'q' || *type == (own->form == SMELT_FORM_STRUCT ? 's' : 'y');
}

bool smelt_func_matches(const smelt_func* func, const char* signature) {
  return func->signature == signature || smelt_is_subsignature(func->signature, signature);
}

void smelt_check_subtype(const smelt_table* table, uint64_t index, const char* signature) {
  const smelt_func* func = index < table->size ? table->elements[index] : NULL;
  if (func && smelt_func_matches(func, signature)) return;
  smelt_refuse_element(index, table->size, signature, func ? func->signature : NULL);
}

// ---- Making records ----

static void plan_tracing(smelt_type* type) {
  for (uint32_t i = 0; i < type->field_count; ++i) {
    char kind = smelt_kind_of_type(type->fields[i].type);
    size_t word = type->fields[i].offset / sizeof(void*);
    if (!strchr("axe", kind)) continue;
    if (kind == 'x' || word >= 64) {
      type->tracing = TRACE_BY_TYPE;
      return;
    }
    type->references |= (uint64_t)1 << word;
    type->tracing = type->form == SMELT_FORM_ARRAY ? TRACE_ELEMENTS : TRACE_WORDS;
  }
}

static uint8_t size_of_element(const char* type) {
  return *type == 'b' ? 1 : *type == 'h' ? 2 : (uint8_t)smelt_size_of_value(type);
}

// A copy that outlives the module, which may be unloaded. Equal texts share one.
static const char* keep_text(const char* text) {
  static smelt_key_table texts;
  size_t size = strlen(text) + 1;
  uintptr_t key = key_of(text, size - 1);
  smelt_keyed* entry = NULL;
  while ((entry = smelt_key_table_find(&texts, key, entry))) {
    if (strcmp(entry->owner, text) == 0) return entry->owner;
  }
  entry = malloc(sizeof *entry + size);
  if (!entry) return NULL;
  *entry = (smelt_keyed){.key = key, .owner = memcpy(entry + 1, text, size)};
  if (smelt_key_table_add(&texts, entry)) return entry->owner;
  free(entry);
  return NULL;
}

static const smelt_type* make_type(const smelt_type_record* record) {
  const smelt_type* supertype = record->supertype ? find_locked(record->supertype) : NULL;
  size_t depth = supertype ? supertype->depth + 1U : 0;
  known_type* known = calloc(1, sizeof(known_type) + (depth + 1) * sizeof(smelt_type*) +
                                    record->field_count * sizeof(smelt_field));
  if (!known) return NULL;

  smelt_type* type = &known->type;
  for (size_t i = 0; i <= depth; ++i) {
    known->lineage[i] = supertype && i < depth ? supertype->lineage[i] : type;
    if (i < SMELT_SHALLOW_DEPTHS) type->shallow[i] = known->lineage[i];
  }
  smelt_field* fields = (smelt_field*)&known->lineage[depth + 1];
  for (uint32_t i = 0; i < record->field_count; ++i) {
    fields[i] = record->fields[i];
    fields[i].type = keep_text(fields[i].type);
    if (fields[i].type) continue;
    free(known);
    return NULL;
  }
  char letter = record->name[0];
  type->form = letter == 's' ? SMELT_FORM_STRUCT : letter == 'y' ? SMELT_FORM_ARRAY : FORM_FUNCTION;
  type->depth = (uint8_t)depth;
  type->lineage = known->lineage;
  type->fields = fields;
  type->field_count = record->field_count;
  if (letter == 'y') type->element_size = size_of_element(fields->type);
  plan_tracing(type);

  memcpy(known->digest, digest_in(record->name), DIGEST_LENGTH);
  known->entry = (smelt_keyed){.key = key_of(known->digest, KEY_LENGTH), .owner = known};
  if (smelt_key_table_add(&known_types, &known->entry)) return type;
  free(known);
  return NULL;
}

smelt_status smelt_register_types(const smelt_module_heap* heap) {
  if (heap->type_count == 0) return SMELT_OK;
  const smelt_type_record* end = heap->types + heap->type_count;
  smelt_lock_take(&types_lock);
  for (const smelt_type_record* record = heap->types; !*end[-1].canonical; ++record) {
    if (!*record->canonical) *record->canonical = find_locked(record->name);
    if (!*record->canonical) *record->canonical = make_type(record);
    if (!*record->canonical) break;
  }
  bool is_ready = *end[-1].canonical;
  smelt_lock_leave(&types_lock);
  return is_ready ? SMELT_OK : smelt_fail_with(SMELT_ERROR_RESOURCES, "cannot allocate a type");
}
