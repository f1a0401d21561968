// A fixed copy of some pages, which can be put in place of others many times.
#ifndef SMELT_RT_IMAGE_H
#define SMELT_RT_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct smelt_image smelt_image;

// `base` starts a page, and the last page is zero after `size` bytes. Null if there is no room.
smelt_image* smelt_image_create(const uint8_t* base, size_t size);
void smelt_image_destroy(smelt_image* image);  // null is allowed

// Replaces whole pages, at least as many as the image was made of, by open ones that hold the image
// and then zeros. They do not need the image afterwards.
bool smelt_image_place(const smelt_image* image, uint8_t* base, size_t size);

#endif
