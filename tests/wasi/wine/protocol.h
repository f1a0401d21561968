// A WASI call on its way to a Windows process. The guest's memory follows it there and back.
#pragma once

#include <stdint.h>

enum { WINE_MEMORY_SIZE = 65536, WINE_MOST_ARGUMENTS = 9 };

typedef struct wine_request {
  char function[40];  // its C name after `smelt_wasi_`
  uint64_t context;
  uint64_t arguments[WINE_MOST_ARGUMENTS];
  char text[1024];
} wine_request;
