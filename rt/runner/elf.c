// Reads the sections and symbols of the running executable.
#include "wasi/system.h"

#include "symbols.h"

#ifdef __linux__

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dwarf.h"

static reader map_executable(void) {
  int fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  if (fd < 0) return (reader){0};
  struct stat status;
  void* bytes = MAP_FAILED;
  if (fstat(fd, &status) == 0) {
    bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  }
  close(fd);
  return bytes == MAP_FAILED ? (reader){0} : (reader){bytes, (uint64_t)status.st_size, false};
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

static void name_functions(reader file, runner_frame* frames, size_t count) {
  reader symbols = find_section(file, ".symtab");
  reader names = find_section(file, ".strtab");
  ElfW(Sym) symbol;
  while (reader_copy(&symbols, &symbol, sizeof symbol)) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
    for (size_t i = 0; i < count; i++) {
      if (frames[i].address - symbol.st_value >= symbol.st_size) continue;
      reader name = reader_from(names, symbol.st_name);
      frames[i].function = reader_string(&name);
    }
  }
}

// The first object is the executable.
static int note_load_address(struct dl_phdr_info* object, size_t size, void* address) {
  (void)size;
  *(uint64_t*)address = object->dlpi_addr;
  return 1;
}

void smelt_runner_name_frames(runner_frame* frames, size_t count) {
  uint64_t load_address = 0;
  dl_iterate_phdr(note_load_address, &load_address);
  for (size_t i = 0; i < count; i++) frames[i].address -= load_address;
  reader file = map_executable();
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
  smelt_runner_name_inlined(&sections, frames, count);
}

#else

void smelt_runner_name_frames(runner_frame* frames, size_t count) { (void)frames, (void)count; }

#endif
