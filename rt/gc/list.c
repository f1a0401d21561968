#include "list.h"

#include "internal.h"

bool smelt_make_room(smelt_pointers* list, size_t more) {
  if (list->capacity - list->count >= more) return true;
  size_t capacity = 2 * list->count + more;
  void** items = (void**)realloc((void*)list->items, capacity * sizeof(void*));
  if (!items) return false;
  list->items = items;
  list->capacity = capacity;
  return true;
}
