// Reads the sections and symbols of the running program and its libraries.
#define _GNU_SOURCE
#include "symbols.h"

#include <smelt/platform.h>

#if defined(SMELT_POSIX) && defined(__linux__)

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dwarf_inlined.h"
#include "dwarf_lines.h"

static void map_file(const char* path, native_object* object) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return;
  struct stat status;
  void* bytes = MAP_FAILED;
  if (fstat(fd, &status) == 0) {
    bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  }
  close(fd);
  if (bytes == MAP_FAILED) return;
  object->file = bytes;
  object->file_size = (size_t)status.st_size;
}

typedef struct object_search {
  uintptr_t address;
  native_object* found;
  bool is_past_program;  // which comes first
} object_search;

static int look_in_object(struct dl_phdr_info* info, size_t size, void* user) {
  (void)size;
  object_search* search = user;
  native_object object = {.bias = info->dlpi_addr, .begin = UINTPTR_MAX};
  for (size_t i = 0; i < info->dlpi_phnum; i++) {
    const ElfW(Phdr)* segment = &info->dlpi_phdr[i];
    uintptr_t begin = object.bias + segment->p_vaddr;
    if (segment->p_type != PT_LOAD) continue;
    if (begin < object.begin) object.begin = begin;
    if (begin + segment->p_memsz > object.end) object.end = begin + segment->p_memsz;
  }
  const char* path = search->is_past_program ? info->dlpi_name : "/proc/self/exe";
  search->is_past_program = true;
  if (search->address < object.begin || search->address >= object.end) return 0;
  map_file(path, &object);
  *search->found = object;
  return 1;
}

bool smelt_open_object(uintptr_t address, native_object* object) {
  return dl_iterate_phdr(look_in_object, &(object_search){address, object, false}) != 0;
}

void smelt_close_object(const native_object* object) {
  if (object->file) munmap((void*)object->file, object->file_size);
}

static ElfW(Shdr) section_header(reader file, const ElfW(Ehdr) * header, size_t index) {
  ElfW(Shdr) section = {0};
  reader in = reader_from(reader_from(file, header->e_shoff), index * sizeof section);
  reader_copy(&in, &section, sizeof section);
  return section;
}

static reader contents(reader file, ElfW(Shdr) section) {
  reader in = reader_from(file, section.sh_offset);
  return reader_part(&in, section.sh_size);
}

// Empty if there is no such section, or if it is compressed.
static reader find_section(reader file, const char* name) {
  ElfW(Ehdr) header;
  reader in = file;
  if (!reader_copy(&in, &header, sizeof header)) return (reader){0};
  reader names = contents(file, section_header(file, &header, header.e_shstrndx));
  for (size_t i = 0; i < header.e_shnum; i++) {
    ElfW(Shdr) section = section_header(file, &header, i);
    in = reader_from(names, section.sh_name);
    const char* found = reader_string(&in);
    if (found && strcmp(found, name) == 0 && !(section.sh_flags & SHF_COMPRESSED)) {
      return contents(file, section);
    }
  }
  return (reader){0};
}

static void name_functions(reader file, native_frame* frames, size_t count) {
  reader symbols = find_section(file, ".symtab");
  reader names = find_section(file, ".strtab");
  ElfW(Sym) symbol;
  for (size_t source_file = 0; reader_copy(&symbols, &symbol, sizeof symbol);) {
    source_file += ELF64_ST_TYPE(symbol.st_info) == STT_FILE;
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
    for (size_t i = 0; i < count; i++) {
      if (frames[i].address - symbol.st_value >= symbol.st_size) continue;
      reader name = reader_from(names, symbol.st_name);
      frames[i].function = reader_string(&name);
      frames[i].source_file = source_file;
    }
  }
}

void smelt_name_frames(const native_object* object, native_frame* frames, size_t count) {
  reader file = {object->file, object->file_size, false};
  name_functions(file, frames, count);
  dwarf_sections sections = {
      .info = find_section(file, ".debug_info"),
      .abbreviations = find_section(file, ".debug_abbrev"),
      .strings = find_section(file, ".debug_str"),
      .string_offsets = find_section(file, ".debug_str_offsets"),
      .addresses = find_section(file, ".debug_addr"),
      .ranges = find_section(file, ".debug_ranges"),
      .range_lists = find_section(file, ".debug_rnglists"),
  };
  smelt_name_inlined(&sections, frames, count);
  smelt_find_lines(find_section(file, ".debug_line"), frames, count);
}

#else

bool smelt_open_object(uintptr_t address, native_object* object) {
  return (void)address, (void)object, false;
}
void smelt_close_object(const native_object* object) { (void)object; }
void smelt_name_frames(const native_object* object, native_frame* frames, size_t count) {
  (void)object, (void)frames, (void)count;
}

#endif
