#include "tests/verdicts/kinds.h"

#include <regex.h>

#include <array>

namespace smelt::verdicts {
namespace {

using enum Verdict::Answer;
using enum Who;

// In unreachable code, ref.as_non_null and br_on_null give a reference whatever they were given.
constexpr const char* kNotANumber =
    "expected ([if](32|64)|v128|numbers or vectors), got \\(ref bot\\)$|expected \\(ref bot\\), "
    "got ";

constexpr Kind kKinds[] = {
    // Valid modules that V8 refuses.
    {V8, Refuses, "invalid numeric opcode: 0xfc1[3-6] ", "V8 has no wide arithmetic"},
    {V8, Refuses, "invalid memory limits flags 0x[89bcdf] ", "V8 has no custom page sizes"},
    {V8, Refuses, "(initial|maximum) (memory|table) size .* is larger than implementation limit",
     "V8 limits the size of a table, and of a 64-bit memory"},
    {V8, Refuses, "length overflow while decoding (initial|maximum) size",
     "V8 reads the limits of a 32-bit memory or table from at most 5 bytes, not 10"},

    // Other modules that V8 accepts.
    {V8, Accepts, "expected a (block type|heap type, not 0x[c-f].)$",
     "V8 accepts a type's one-byte code as a longer number"},
    {V8, Accepts, "br_on_non_null: expected a label that takes a reference",
     "V8 does not check that br_on_non_null's label takes a value, in unreachable code"},
    {V8, Accepts, kNotANumber, "V8 lets a reference of unknown type stand for a number"},
    {V8, Accepts, "in ref.eq: expected eqref, got ",
     "V8 does not check ref.eq's operands in unreachable code"},
    {V8, Accepts, "^expected a reference type, not 0x7[b-f]$",
     "V8 accepts an element segment of numbers"},
    {V8, Accepts,
     "unknown label 4294967295:", "V8 adds one to a catch clause's label, which wraps"},
    {V8, Accepts, "type mismatch in [^:]*: expected [^,]*ref[^,]*, got [^,]*ref",
     "V8 lets a loop's result keep a narrower type than the loop declares", "\x03"},

    // Valid modules that wabt refuses.
    {Wabt, Refuses,
     "^Reference type is limited to func and extern|"
     "in throw_ref, expected \\[exnref\\] but got \\[(\\.\\.\\. )?\\(ref 0\\)\\]",
     "wabt has no (ref exn)"},
    {Wabt, Refuses,
     "^unable to read u32 leb128: (table (initial|max) elem|memory (initial|max) page) count",
     "wabt reads a table's limits, and a 32-bit memory's, as 32-bit numbers"},
    {Wabt, Refuses, "call_indirect must reference table of funcref type",
     "wabt cannot call through a table of typed references"},
    {Wabt, Refuses, "^initializer expression can only reference an imported global",
     "wabt lets a constant expression read only imported globals"},
    {Wabt, Refuses, "in return_call_indirect, expected \\[i32\\] but got \\[(\\.\\.\\. )?i64\\]",
     "wabt refuses return_call_indirect with an i64, on a 64-bit table"},
    {Wabt, Refuses, "^type mismatch .* but got \\[.*ref",
     "wabt leaves br_on_non_null's reference on the stack, in unreachable code", "\xd6"},

    // Other modules that wabt accepts.
    {Wabt, Accepts, "in return_call_indirect: expected i64, got i32",
     "wabt accepts return_call_indirect with an i32, on a 64-bit table"},
    {Wabt, Accepts, "^expected a data segment, not 0x[3-7]$",
     "wabt ignores flags of a data segment that only an element segment has"},
    {Wabt, Accepts,
     "unknown type [0-9]+:", "wabt does not check every type that a reference type names"},
    {Wabt, Accepts, "has no default, and is read before it is set",
     "wabt misses some reads of a local that has no value yet"},
    {Wabt, Accepts,
     "unknown tag 4294967295:", "wabt takes a catch of the last possible tag for catch_all"},
    {Wabt, Accepts, "got \\(ref exn\\)$", "wabt takes a (ref exn) for another type"},
    {Wabt, Accepts, "expected a (heap type, which has at most 33 bits)$",
     "wabt reads a heap type as a 64-bit number"},
    {Wabt, Accepts, "^(unexpected end: )?expected (a name|the rest of a name)",
     "wabt ignores a custom section whose name is malformed"},
    {Wabt, Accepts, "expected select to have exactly one result",
     "wabt accepts a select with an empty list of types"},
    {Wabt, Accepts, kNotANumber, "wabt lets a reference of unknown type stand for a number"},
    {Wabt, Accepts, "expected a (block type|(heap|value|reference) type, not 0x[c-f].)$",
     "wabt accepts a type's one-byte code as a longer number"},
    {Wabt, Accepts, "br_on_non_null: expected a label that takes a reference",
     "wabt does not check that br_on_non_null's label takes a value"},
    {Wabt, Accepts, "^expected 4294967295 data segments",
     "wabt takes the greatest possible data count for none"},

    {Wabt, Dies, "", "wabt crashes, hangs or runs out of memory"},
};

class Pattern {
 public:
  Pattern() = default;
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern() {
    if (is_compiled_) regfree(&compiled_);
  }

  bool finds(const char* source, const std::string& text) {
    if (!is_compiled_) is_compiled_ = regcomp(&compiled_, source, REG_EXTENDED | REG_NOSUB) == 0;
    return is_compiled_ && regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t compiled_ = {};
  bool is_compiled_ = false;
};

}  // namespace

std::span<const Kind> kinds() { return kKinds; }

const Kind* find_kind(Who who, Verdict::Answer answer, const std::string& reason,
                      std::string_view module) {
  static std::array<Pattern, std::size(kKinds)> patterns;
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    const Kind& kind = kKinds[i];
    if (kind.who == who && kind.answer == answer && module.find(kind.bytes) != module.npos &&
        patterns[i].finds(kind.reason, reason))
      return &kind;
  }
  return nullptr;
}

}  // namespace smelt::verdicts
