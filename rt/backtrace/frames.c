// From a trap's addresses to the guest's frames.
//
// A file's symbols give each address's C function, and its DWARF the C functions inlined there and
// their lines. Each module lists the C names of its functions. All others are the host's, or
// helpers, and are left out.
#include <smelt/module.h>

#include "debug_data.h"

#include "c_library.h"

enum { MOST_MODULES = 256 };  // in one file

typedef struct frame_list {
  smelt_frame* frames;
  size_t count, capacity;
  const char* last_c_name;  // of the last frame
} frame_list;

// The frames in one object, and after them one for a static function of each of its modules.
typedef struct lookup {
  native_frame frames[SMELT_TRACE_DEPTH + MOST_MODULES];
  size_t count;
  const smelt_module* modules[MOST_MODULES];
  size_t module_count;
} lookup;

// The C names of a module in one C file are static, so that file tells whose they are. Others end
// in the module's prefix.
static bool could_belong(const lookup* in, size_t module, const native_frame* native,
                         const char* suffix) {
  const char* prefix = in->modules[module]->prefix;
  if (in->module_count == 1) return true;
  if (strncmp(suffix, "__fallback", 10) == 0) suffix += 10;
  if (strncmp(suffix, "__", 2) == 0 && strncmp(suffix + 2, prefix, strlen(prefix)) == 0) {
    const char* rest = suffix + 2 + strlen(prefix);
    if (*rest == '\0' || *rest == '.' || strncmp(rest, "__", 2) == 0) return true;
  }
  return in->frames[in->count + module].source_file == native->source_file;
}

static bool identify(const lookup* in, const native_frame* native, const char* c_name,
                     smelt_frame* frame) {
  if (!c_name || strncmp(c_name, "fn_", 3) != 0) return false;
  const char* stem = c_name + 3;
  const char* end = stem;
  while (*end && *end != '.' && strncmp(end, "__", 2) != 0) end++;
  for (size_t i = 0; i < in->module_count; i++) {
    frame->module = in->modules[i];
    if (could_belong(in, i, native, end) &&
        smelt_find_function(frame->module, stem, (size_t)(end - stem), &frame->function)) {
      return true;
    }
  }
  return false;
}

// Returns room for one more frame and all that can be inlined there, or null.
static smelt_frame* make_room(frame_list* list) {
  enum { DEEPEST = 600 };  // the translator takes no deeper inlining
  if (list->capacity - list->count < DEEPEST) {
    size_t capacity = 2 * list->capacity + DEEPEST;
    smelt_frame* frames = realloc(list->frames, capacity * sizeof *frames);
    if (!frames) return NULL;
    list->frames = frames;
    list->capacity = capacity;
  }
  return list->frames + list->count;
}

// A slower copy of a function, a part of a giant, or a part that the C compiler split off.
static bool is_piece(const char* c_name) {
  return strstr(c_name, "__fallback") || strstr(c_name, "__part") || strstr(c_name, ".part");
}

static void add_call(frame_list* list, const lookup* in, const native_frame* native,
                     const char* c_name, native_line at) {
  smelt_frame frame = {0};
  if (!identify(in, native, c_name, &frame)) return;
  // A piece is called by its own function, which is not a further call.
  const char* last_c_name = list->last_c_name;
  list->last_c_name = c_name;
  if (last_c_name && is_piece(last_c_name) &&
      list->frames[list->count - 1].function == frame.function)
    return;

  smelt_frame* next = make_room(list);
  if (!next) {
    list->last_c_name = NULL;
    return;
  }
  frame.offset = smelt_offset_at(frame.module, frame.function, at);
  frame.name = smelt_function_name_of(frame.module, frame.function);
  int32_t place = smelt_place_at(frame.module, frame.offset);
  do {
    *next = frame;
    if (place != SMELT_NO_PLACE) place = smelt_read_place(frame.module, place, next);
    list->count++;
  } while (next++->inlined);
}

static void find_modules(const native_object* object, lookup* in) {
  in->module_count = 0;
  for (const smelt_known_module* known = smelt_known_modules();
       known && in->module_count < MOST_MODULES; known = known->next) {
    uintptr_t address = (uintptr_t)known->module;
    if (address < object->begin || address >= object->end || known->module->version == 0) continue;
    in->frames[in->count + in->module_count] =
        (native_frame){.address = (uintptr_t)known->module->bind - object->bias};
    in->modules[in->module_count++] = known->module;
  }
}

// Takes the addresses in a row that are in one object, and returns how many that is.
static size_t add_object(frame_list* list, lookup* in, const uintptr_t* addresses, size_t count) {
  native_object object;
  if (!smelt_open_object(addresses[0], &object)) return 1;
  for (in->count = 0;
       in->count < count && addresses[in->count] - object.begin < object.end - object.begin;
       in->count++) {
    in->frames[in->count] = (native_frame){.address = addresses[in->count] - object.bias};
  }
  find_modules(&object, in);
  if (in->module_count > 0) smelt_name_frames(&object, in->frames, in->count + in->module_count);
  for (const native_frame* native = in->frames; native < in->frames + in->count; native++) {
    native_line at = native->at;
    for (size_t i = native->inlined_count; i-- > 0; at = native->inlined[i].called_at) {
      add_call(list, in, native, native->inlined[i].function, at);
    }
    add_call(list, in, native, native->function, at);
  }
  list->last_c_name = NULL;
  smelt_close_object(&object);
  return in->count;
}

size_t smelt_frames_of(const smelt_trace* trace, smelt_frame** frames) {
  frame_list list = {0};
  lookup* in = trace ? malloc(sizeof *in) : NULL;
  for (size_t i = 0; in && i < trace->count;)
    i += add_object(&list, in, trace->addresses + i, trace->count - i);
  free(in);
  *frames = list.frames;
  return list.count;
}
