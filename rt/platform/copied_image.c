// Images as plain copies, where pages cannot be replaced by a view of a file.
#include "c_library.h"
#include "image.h"
#include "pages.h"

#ifndef SMELT_POSIX

struct smelt_image {
  size_t size;  // up to the last byte that is not zero
  uint8_t bytes[];
};

smelt_image* smelt_image_create(const uint8_t* base, size_t size) {
  while (size > 0 && base[size - 1] == 0) --size;
  smelt_image* image = malloc(sizeof *image + size);
  if (!image) return NULL;
  image->size = size;
  memcpy(image->bytes, base, size);
  return image;
}

void smelt_image_destroy(smelt_image* image) { free(image); }

bool smelt_image_place(const smelt_image* image, uint8_t* base, size_t size) {
  if (size > 0 && !smelt_replace_pages(base, size)) return false;
  memcpy(base, image->bytes, image->size);
  return true;
}

#endif
