// What is known of a trap beyond its kind. It is put into words only if the host asks.

#include "internal.h"

typedef struct {
  enum { NO_DETAIL, ACCESS, ELEMENT } kind;
  bool is_new;
  uint64_t place, size;  // an address and its memory's size, or an index and its table's
  const char *expected, *found;
} trap_detail;

static SMELT_THREAD_LOCAL trap_detail detail;

void smelt_settle_detail(void) {
  if (!detail.is_new) detail.kind = NO_DETAIL;
  detail.is_new = false;
}

void smelt_note_access(uint64_t address, uint64_t size) {
  detail = (trap_detail){
      .kind = ACCESS, .is_new = true, .place = address > size ? address : size, .size = size};
}

void smelt_note_element(uint64_t index, uint64_t table_size, const char* expected,
                        const char* found) {
  detail = (trap_detail){ELEMENT, true, index, table_size, expected, found};
}

// ---- Words ----

// "(i32 f64) -> (i64)". A long one is cut short.
static void spell_signature(const char* signature, char* text, size_t size) {
  static const char letters[] = "iIfFvrxe(aqjsycnRXE";
  enum { OTHER_REFERENCE = 8 };
  static const char names[][10] = {"i32",     "i64",       "f32",    "f64", "v128",
                                   "funcref", "externref", "exnref", "ref"};
  size_t length = (size_t)snprintf(text, size, "(");
  for (int depth = 0; *signature && length < size; ++signature) {
    const char* letter = strchr(letters, *signature);
    if (depth == 0 && *signature == ':')
      length += (size_t)snprintf(text + length, size - length, ") -> (");
    if (depth == 0 && letter) {
      length += (size_t)snprintf(
          text + length, size - length, "%s%s", text[length - 1] == '(' ? "" : " ",
          names[letter - letters < OTHER_REFERENCE ? letter - letters : OTHER_REFERENCE]);
    }
    depth += (*signature == '(' || *signature == '{') - (*signature == ')' || *signature == '}');
  }
  if (length < size) (void)snprintf(text + length, size - length, ")");
}

const char* smelt_last_detail(void) {
  static SMELT_THREAD_LOCAL char text[256];
  if (detail.kind == NO_DETAIL) return "";
  if (detail.kind == ACCESS) {
    (void)snprintf(text, sizeof text,
                   "address %#" PRIx64 " is outside a memory of %" PRIu64 " bytes", detail.place,
                   detail.size);
    return text;
  }
  char expected[96];
  char found[96] = "null";
  spell_signature(detail.expected, expected, sizeof expected);
  if (detail.found) {
    spell_signature(detail.found, found, sizeof found);
  } else if (detail.place >= detail.size) {
    (void)snprintf(found, sizeof found, "outside a table of %" PRIu64, detail.size);
  }
  (void)snprintf(text, sizeof text, "index %" PRIu64 " is %s, and the call expects %s",
                 detail.place, found, expected);
  return text;
}
