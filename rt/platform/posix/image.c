// Images as files without a name, mapped copy-on-write. Pages of zeros are holes in the file.
#define _GNU_SOURCE
#include "image.h"

#include <smelt/platform.h>

#ifdef SMELT_POSIX

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

#include "pages.h"

struct smelt_image {
  int file;
  size_t size;  // up to the last page that is not all zeros
};

static int create_unnamed_file(void) {
#ifdef __linux__
  return (int)syscall(SYS_memfd_create, "smelt snapshot", 1U /* MFD_CLOEXEC */);
#else
  FILE* stream = tmpfile();
  if (!stream) return -1;
  int file = fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0);
  fclose(stream);
  return file;
#endif
}

static bool is_all_zeros(const uint8_t* bytes, size_t size) {
  return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static bool write_range(int file, const uint8_t* base, size_t from, size_t to) {
  while (from < to) {
    ssize_t written = pwrite(file, base + from, to - from, (off_t)from);
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) from += (size_t)written;
  }
  return true;
}

smelt_image* smelt_image_create(const uint8_t* base, size_t size) {
  smelt_image* image = malloc(sizeof *image);
  if (!image) return NULL;
  *image = (smelt_image){create_unnamed_file(), 0};
  bool good = image->file >= 0;
  size_t page = smelt_page_size();
  for (size_t from = 0, to = 0; good && from < size; from = to += page) {
    while (to < size && !is_all_zeros(base + to, page)) to += page;
    good = write_range(image->file, base, from, to);
    if (to > from) image->size = to;
  }
  if (good) return image;
  smelt_image_destroy(image);
  return NULL;
}

void smelt_image_destroy(smelt_image* image) {
  if (image && image->file >= 0) close(image->file);
  free(image);
}

bool smelt_image_place(const smelt_image* image, uint8_t* base, size_t size) {
  if (size > image->size && !smelt_replace_pages(base + image->size, size - image->size)) {
    return false;
  }
  return image->size == 0 || mmap(base, image->size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_FIXED, image->file, 0) != MAP_FAILED;
}

#endif
