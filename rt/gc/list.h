// The collector's two kinds of list.
#ifndef SMELT_GC_LIST_H
#define SMELT_GC_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct smelt_pointers {
  void** items;
  size_t count, capacity;
} smelt_pointers;

// Makes room for so many more. False if there is no memory.
bool smelt_make_room(smelt_pointers* list, size_t more);

// For a list whose items have a `next`, and a `link` to what points to them.
#define SMELT_LINK(head, item)                    \
  do {                                            \
    (item)->next = *(head);                       \
    if (*(head)) (*(head))->link = &(item)->next; \
    *((item)->link = (head)) = (item);            \
  } while (0)
#define SMELT_UNLINK(item)                               \
  do {                                                   \
    *(item)->link = (item)->next;                        \
    if ((item)->next) (item)->next->link = (item)->link; \
  } while (0)

#endif
