// Chained buckets, which double when there are as many entries.
#include "key_table.h"

#include "internal.h"
#include "list.h"

static smelt_keyed** bucket_for(const smelt_key_table* table, uintptr_t key) {
  return &table->buckets[(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (table->bucket_count - 1)];
}

static bool grow(smelt_key_table* table) {
  smelt_key_table old = *table;
  size_t count = old.bucket_count == 0 ? 16 : 2 * old.bucket_count;
  smelt_keyed** buckets = (smelt_keyed**)calloc(count, sizeof(smelt_keyed*));
  if (!buckets) return false;
  *table = (smelt_key_table){buckets, count, old.count};
  for (size_t i = 0; i < old.bucket_count; ++i) {
    for (smelt_keyed *entry = old.buckets[i], *next = NULL; entry; entry = next) {
      next = entry->next;
      smelt_keyed** bucket = bucket_for(table, entry->key);
      SMELT_LINK(bucket, entry);
    }
  }
  free((void*)old.buckets);
  return true;
}

bool smelt_key_table_add(smelt_key_table* table, smelt_keyed* entry) {
  if (table->count == table->bucket_count && !grow(table)) return false;
  smelt_keyed** bucket = bucket_for(table, entry->key);
  SMELT_LINK(bucket, entry);
  ++table->count;
  return true;
}

void smelt_key_table_remove(smelt_key_table* table, smelt_keyed* entry) {
  SMELT_UNLINK(entry);
  --table->count;
}

smelt_keyed* smelt_key_table_find(const smelt_key_table* table, uintptr_t key,
                                  const smelt_keyed* after) {
  if (table->count == 0) return NULL;
  smelt_keyed* entry = after ? after->next : *bucket_for(table, key);
  while (entry && entry->key != key) entry = entry->next;
  return entry;
}
