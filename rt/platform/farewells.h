// The end of a thread, on the systems that have threads.
#ifndef SMELT_RT_FAREWELLS_H
#define SMELT_RT_FAREWELLS_H

#include <smelt/threading.h>
#include <stdbool.h>

static inline void smelt_say_farewells(void* first) {
  for (smelt_farewell* next = first; next;) {
    smelt_farewell taken = *next;
    *next = (smelt_farewell){0};
    taken.action();
    next = taken.next;
  }
}

#endif
