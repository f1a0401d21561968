// A hash table whose entries are parts of other objects. Several may have one key.
#ifndef SMELT_GC_KEY_TABLE_H
#define SMELT_GC_KEY_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct smelt_keyed {
  struct smelt_keyed *next, **link;
  uintptr_t key;
  void* owner;
} smelt_keyed;

typedef struct smelt_key_table {
  smelt_keyed** buckets;
  size_t bucket_count, count;
} smelt_key_table;

// False if there is no memory.
bool smelt_key_table_add(smelt_key_table* table, smelt_keyed* entry);
void smelt_key_table_remove(smelt_key_table* table, smelt_keyed* entry);

// The first entry with the key, or the one that follows `after`. Null if there is none.
smelt_keyed* smelt_key_table_find(const smelt_key_table* table, uintptr_t key,
                                  const smelt_keyed* after);

#endif
