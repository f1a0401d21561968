// Exceptions as a stock host sees them: a tag that is any address, and a payload that is a struct.
#include <smelt/threading.h>

#include "layer.h"

// ---- Tags ----

typedef struct known_tag {
  smelt_tag tag;
  wasm_rt_tag_t address;
  struct known_tag* next;
  char signature[];
} known_tag;

static smelt_lock known_tags_lock = SMELT_UNLOCKED;
static known_tag* known_tags;  // only ever added to

// Carries a host's exception whose tag no module names. The values are the tag's address, the
// payload's size, and its bytes.
static const smelt_tag foreign_tag = {":"};

static known_tag* tag_at(wasm_rt_tag_t address) {
  known_tag* known = __atomic_load_n(&known_tags, __ATOMIC_ACQUIRE);
  while (known && known->address != address) known = known->next;
  return known;
}

smelt_tag* smelt_w2c_tag(wasm_rt_tag_t address, const char* signature) {
  smelt_lock_take(&known_tags_lock);
  known_tag* known = tag_at(address);
  if (!known) {
    size_t size = strlen(signature) + 1;
    known = smelt_w2c_allocate(1, sizeof *known + size);
    known->tag.signature = memcpy(known->signature, signature, size);
    known->address = address;
    known->next = known_tags;
    __atomic_store_n(&known_tags, known, __ATOMIC_RELEASE);
  }
  smelt_lock_leave(&known_tags_lock);
  return &known->tag;
}

// ---- Payloads ----

typedef struct {
  size_t size;  // zero for a type that has no stock form here
  size_t alignment;
} member_shape;

static member_shape shape_of(char type) {
  switch (type) {
    case 'i':
    case 'f': return (member_shape){4, 4};
    case 'I':
    case 'F': return (member_shape){8, _Alignof(uint64_t)};
    case 'v': return (member_shape){16, 16};
    case 'x': return (member_shape){sizeof(void*), _Alignof(void*)};
    case 'r': return (member_shape){sizeof(wasm_rt_funcref_t), _Alignof(wasm_rt_funcref_t)};
    default: return (member_shape){0, 1};
  }
}

static size_t aligned_up(size_t offset, size_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

// SIZE_MAX if a member has no stock form.
static size_t payload_size(const char* signature) {
  size_t end = 0;
  size_t alignment = 1;
  for (; *signature != ':'; ++signature) {
    member_shape shape = shape_of(*signature);
    if (shape.size == 0) return SIZE_MAX;
    end = aligned_up(end, shape.alignment) + shape.size;
    if (shape.alignment > alignment) alignment = shape.alignment;
  }
  return aligned_up(end, alignment);
}

// Where the next member is, given where the one before it ended.
static char* next_member(char* payload, size_t* end, char type) {
  member_shape shape = shape_of(type);
  *end = aligned_up(*end, shape.alignment) + shape.size;
  return payload + *end - shape.size;
}

// ---- The thread's current exception ----

static _Thread_local struct {
  wasm_rt_tag_t tag;
  size_t size;
  void* opaque;  // retained, in place of a payload that the host cannot be shown
  _Alignas(16) char payload[WASM_EXN_MAX_SIZE];
} current_exception;

void smelt_w2c_drop_exception(void) {
  smelt_exception_release(current_exception.opaque);
  current_exception.opaque = NULL;
}

void smelt_w2c_take_exception(const smelt_w2c_types* types) {
  smelt_exception* exception = smelt_thread.exception;
  const smelt_value* values = exception->values;
  smelt_thread.exception = NULL;
  if (exception->tag == &foreign_tag) {
    wasm_rt_load_exception(values[0].ref, values[1].i32, values + 2);
    return;
  }
  smelt_w2c_drop_exception();
  const known_tag* known = (const known_tag*)exception->tag;
  current_exception.tag = known->address;
  current_exception.size = payload_size(known->signature);
  if (current_exception.size > WASM_EXN_MAX_SIZE) {
    smelt_exception_retain(exception);
    current_exception.opaque = exception;
    return;
  }
  size_t end = 0;
  for (const char* type = known->signature; *type != ':'; ++type, ++values) {
    char* member = next_member(current_exception.payload, &end, *type);
    if (*type == 'r') {
      wasm_rt_funcref_t reference = smelt_w2c_funcref(types, values->ref);
      memcpy(member, &reference, sizeof reference);
    } else {
      memcpy(member, values, shape_of(*type).size);
    }
  }
}

static void give_foreign_exception(void) {
  size_t count = (current_exception.size + sizeof(smelt_value) - 1) / sizeof(smelt_value);
  smelt_value* values = smelt_throw(&foreign_tag, 2 + (uint32_t)count, 0);
  values[0].ref = (void*)current_exception.tag;
  values[1].i32 = (uint32_t)current_exception.size;
  memcpy(values + 2, current_exception.payload, current_exception.size);
}

void smelt_w2c_give_exception(void) {
  if (current_exception.opaque) {
    smelt_thread.exception = smelt_exception_hold(current_exception.opaque);
    return;
  }
  const known_tag* known = tag_at(current_exception.tag);
  if (!known) {
    give_foreign_exception();
    return;
  }
  if (payload_size(known->signature) > WASM_EXN_MAX_SIZE) {
    smelt_w2c_die("the host cannot make an exception with a tag of the type %s", known->signature);
  }
  smelt_value* values = smelt_throw(&known->tag, (uint32_t)strcspn(known->signature, ":"), 0);
  size_t end = 0;
  for (const char* type = known->signature; *type != ':'; ++type, ++values) {
    const char* member = next_member(current_exception.payload, &end, *type);
    if (*type == 'r') {
      wasm_rt_funcref_t reference;
      memcpy(&reference, member, sizeof reference);
      values->ref = smelt_w2c_func(reference);
    } else {
      memcpy(values, member, shape_of(*type).size);
    }
  }
}

// ---- For hosts ----

void wasm_rt_load_exception(wasm_rt_tag_t tag, uint32_t size, const void* payload) {
  if (size > WASM_EXN_MAX_SIZE) wasm_rt_trap(WASM_RT_TRAP_EXHAUSTION);
  smelt_w2c_drop_exception();
  current_exception.tag = tag;
  current_exception.size = size;
  if (size > 0) memmove(current_exception.payload, payload, size);
}

static void require_payload(void) {
  if (!current_exception.opaque) return;
  smelt_w2c_die("the host cannot read a payload with an exnref, a typed reference or over %d bytes",
                WASM_EXN_MAX_SIZE);
}

wasm_rt_tag_t wasm_rt_exception_tag(void) { return current_exception.tag; }

uint32_t wasm_rt_exception_size(void) {
  require_payload();
  return (uint32_t)current_exception.size;
}

void* wasm_rt_exception(void) {
  require_payload();
  return current_exception.payload;
}

void wasm_rt_throw(void) {
  wasm_rt_jmp_buf* target = wasm_rt_get_unwind_target();
  if (!target) wasm_rt_trap(WASM_RT_TRAP_UNCAUGHT_EXCEPTION);
  smelt_w2c_jump_to(target, WASM_RT_TRAP_UNCAUGHT_EXCEPTION);
}
