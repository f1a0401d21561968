// Counted loops, in the shapes that the loops pass knows and in shapes that it must refuse.
//
// A loop may miss its limit. It still ends, since its first stream moves and is accessed on every
// iteration, and so runs off the memory.
#include "tests/differential/generator/code.h"

namespace smelt::differential {
namespace {

class Loop {
 public:
  explicit Loop(Code& code, bool is_vectorised = false)
      : code_(code), random_(code.random), is_vectorised_(is_vectorised) {}

  Sexp write() {
    copies_ = random_.pick({1, 1, 1, 1, 2, 2, 3, 4, 8});
    is_plain_ = copies_ > 1 || is_vectorised_ ? !random_.one_in(5) : random_.one_in(2);
    width_ = is_vectorised_ ? code_.width_of('v') : code_.any_width();
    choose_counter();
    for (int count = random_.between(1, 3); count > 0; --count) add_stream();
    const bool tests_first = random_.one_in(copies_ > 1 || is_vectorised_ ? 8 : 3);

    Sexp body;
    if (tests_first) body += {"br_if", done_, test(get(counter_), false)};
    body += work();
    if (!is_plain_) body += disturbance();
    body += bumps_;
    if (!is_plain_ && random_.one_in(3)) body += disturbance();
    const Sexp next = random_.one_in(4) ? Sexp{type_ + ".sub", get(counter_), number(-step_)}
                                        : Sexp{type_ + ".add", get(counter_), number(step_)};
    if (tests_first) {
      body += set(counter_, next);
      body += {"br", again_};
    } else if (random_.one_in(8)) {
      body += {"br_if", done_, test(tee(counter_, next), false)};
      body +=
          random_.one_in(2) ? Sexp{"br", again_} : Sexp{"br_if", again_, {"i32.eqz", data_test()}};
    } else if (random_.one_in(8)) {
      const Sexp before = code_.fresh(type_);
      body += set(before, get(counter_));
      body += set(counter_, next);
      body += {"br_if", again_, test(get(before), true)};
    } else {
      body += {"br_if", again_, test(tee(counter_, next), true)};
    }
    if (!is_plain_ && random_.one_in(4)) body += code_.statement(0);
    const Sexp skip = random_.one_in(4) ? Sexp() : Sexp{"br_if", done_, {"i32.eqz", get("$n")}};
    return {"block", done_, setup_, skip, {"loop", again_, body}};
  }

 private:
  struct Stream {
    Sexp memory, address;  // for the first copy
    int stride;            // from one copy to the next
    int offset;
  };

  [[nodiscard]] Sexp number(std::int64_t value) const {
    return type_ == "i32" ? i32(value) : i64(value);
  }
  [[nodiscard]] Sexp narrow(const Sexp& value) const {
    return type_ == "i32" ? value : wrap(value);
  }

  // The same value on each iteration, unless a store of the loop happens to reach its slot.
  Sexp invariant(const Sexp& value, const std::string& type) {
    if (random_.one_in(4)) {
      const Sexp base = random_.one_in(2) ? get("$c") : get(code_.frame());
      const Sexp at = offset(8 * slots_++);
      setup_ += {type + ".store", at, base, value};
      return {type + ".load", at, base};
    }
    if (type == "i32" && !uses_global_ && random_.one_in(10)) {
      uses_global_ = true;
      setup_ += {"global.set", "$g1", value};
      return {"global.get", "$g1"};
    }
    const Sexp local = code_.fresh(type);
    setup_ += set(local, value);
    return get(local);
  }

  void choose_counter() {
    type_ = random_.one_in(4) ? "i64" : "i32";
    counter_ = code_.observed(type_ == "i32" ? 'i' : 'I');
    unit_ = random_.pick({1, 1, width_.size, width_.size, 3}) * (random_.one_in(3) ? -1 : 1);
    step_ = unit_ * copies_;
    const Sexp count = type_ == "i32" ? get("$n") : extend(get("$n"));
    // Sometimes the distance is not a whole number of steps.
    const Sexp distance = random_.one_in(6)
                              ? Sexp{type_ + ".mul", count, number(unit_ < 0 ? -1 : 1)}
                              : Sexp{type_ + ".mul", count, number(step_)};
    start_ = code_.fresh(type_);
    ends_at_zero_ = random_.one_in(3);
    if (ends_at_zero_) {
      setup_ += set(start_, {type_ + ".sub", number(0), distance});
    } else {
      const Sexp anywhere = type_ == "i32" ? wrap(get("$y")) : get("$y");
      setup_ += set(start_, random_.one_in(2) ? anywhere : number(step_ > 0 ? 0 : 4096));
    }
    setup_ += set(counter_, get(start_));

    const Sexp end = {type_ + ".add", get(start_), distance};
    has_wide_limit_ = type_ == "i32" && !ends_at_zero_ && random_.one_in(4);
    if (has_wide_limit_) {
      limit_ = invariant({"i64.add", extend(get(start_)), {"i64.extend_i32_s", distance}}, "i64");
    } else {
      limit_ = ends_at_zero_ ? number(0) : invariant(end, type_);
    }
  }

  // Whether to go on, or whether to stop.
  Sexp test(const Sexp& counter, bool go_on) {
    if (random_.one_in(5)) return {"i32.eqz", test(counter, !go_on)};
    if (ends_at_zero_ && random_.one_in(2)) {
      if (!go_on) return {type_ + ".eqz", counter};
      if (type_ == "i32") return counter;
    }
    const Sexp left = has_wide_limit_ ? extend(counter) : counter;
    const bool swapped = random_.one_in(3);
    std::string name = go_on ? "ne" : "eq";
    if (!random_.one_in(3)) {
      const bool less = ((step_ > 0) == go_on) != swapped;
      const bool strict = random_.one_in(4) != go_on;
      name = less != random_.one_in(25) ? "l" : "g";
      name += strict ? "t" : "e";
      name += random_.pick({"_u", "_s"});
    }
    name = (has_wide_limit_ ? "i64" : type_) + "." + name;
    return swapped ? Sexp{name, limit_, left} : Sexp{name, left, limit_};
  }

  void add_stream() {
    const char* const pointers[] = {"$a", "$b", "$c"};
    Sexp base = get(pointers[random_.one_in(6) ? 0 : streams_.size()]);
    int stride = width_.size * random_.pick({1, 1, 1, 1, 1, -1, -1, 2, 5});
    if (!streams_.empty() && random_.one_in(10)) stride = 0;
    const int displacement = random_.one_in(3) ? random_.between(-9, 9) : 0;
    code_.reaches.push_back({std::abs(stride) * copies_, std::abs(stride) * copies_ + 10});

    Sexp address;
    if (stride % unit_ != 0 || random_.one_in(3)) {
      const Sexp pointer = code_.observed('i');
      setup_ += set(pointer, base);
      const Sexp bump = set(pointer, {"i32.add", get(pointer), i32(stride * copies_)});
      const bool skips = !is_plain_ && !streams_.empty() && random_.one_in(5);
      bumps_ += skips ? Sexp{"if", data_test(), {"then", bump}} : bump;
      address = get(pointer);
    } else {
      const int scale = stride / unit_;
      base = invariant({"i32.sub", base, {"i32.mul", narrow(get(start_)), i32(scale)}}, "i32");
      Sexp scaled = {"i32.mul", narrow(get(counter_)), i32(scale)};
      if (scale == 1) scaled = narrow(get(counter_));
      if (scale == 4)
        scaled = narrow({type_ + ".shl", get(counter_), number(random_.pick({2, 66}))});
      address = random_.one_in(2) ? Sexp{"i32.add", base, scaled} : Sexp{"i32.add", scaled, base};
      if (scale == -1) address = {"i32.sub", base, narrow(get(counter_))};
    }
    // One local, so that all the copies share the value.
    if (copies_ > 1 && random_.one_in(2)) {
      const Sexp shared = code_.fresh("i32");
      addresses_ += set(shared, address);
      address = get(shared);
    }
    if (displacement != 0) address = {"i32.add", address, i32(displacement)};
    streams_.push_back(
        {code_.memory32(), address, stride, random_.one_in(4) ? random_.below(12) : 0});
  }

  Sexp place(const Stream& stream, int copy) {
    const int shift = stream.stride * copy;
    const bool in_offset = shift >= 0 && shifts_in_offset_;
    Sexp where = stream.memory;
    where.text += " " + offset(stream.offset + (in_offset ? shift : 0)).text + " ";
    where.text +=
        (in_offset || shift == 0 ? stream.address : Sexp{"i32.add", stream.address, i32(shift)})
            .text;
    return where;
  }

  Sexp data_test() {
    const Sexp byte = {"i32.load8_u", place(streams_[0], 0)};
    return {"i32.lt_u", byte, i32(random_.pick({2, 8, 128}))};
  }

  Sexp combine(const Sexp& x, const Sexp& y) {
    const std::string type = type_name(width_.type);
    if (width_.type == 'v') return {random_.pick({"v128.xor", "i32x4.add", "i8x16.sub"}), x, y};
    if (width_.type == 'f' || width_.type == 'F')
      return {type + random_.pick({".add", ".mul", ".sub"}), x, y};
    return {type + random_.pick({".add", ".add", ".sub", ".xor", ".mul", ".rotl", ".or"}), x, y};
  }

  // A flaw makes one copy differ from the others in a single choice.
  Sexp one_copy(int copy, int flaw, const Sexp& accumulator, const Sexp& factor) {
    const bool is_float = width_.type == 'f' || width_.type == 'F';
    const auto load = [&](const Stream& stream) {
      return Sexp{width_.load, place(stream, flaw == 1 ? copy + 1 : copy)};
    };
    const Sexp constant = code_.constant(width_.type);
    const Sexp operand = flaw == 2 ? factor : random_.one_in(2) ? constant : factor;
    const bool stores = !random_.one_in(3);
    Sexp value =
        stores && random_.one_in(4) ? operand : load(streams_[stores ? streams_.size() - 1 : 0]);
    if (streams_.size() > (stores ? 2U : 1U) && !is_float)
      value = combine(value, load(streams_[1]));
    if (!is_float && random_.one_in(2))
      value = flaw == 3 ? combine(operand, value) : combine(value, operand);
    if (width_.type == 'i' && random_.one_in(10)) value = combine(value, narrow(get(counter_)));

    Sexp list;
    if (!stores || random_.one_in(3)) {
      const bool stores_sum = stores && !is_float && random_.one_in(2);
      const Sexp sum =
          flaw == 4 ? combine(value, get(accumulator)) : combine(get(accumulator), value);
      list += set(accumulator, sum);
      if (stores_sum) value = get(accumulator);
    }
    if (stores) list += {width_.store, place(streams_[0], flaw == 5 ? 0 : copy), value};
    return list;
  }

  // Any operations on vectors, and a total that may or may not be a plain reduction.
  Sexp vector_copy(int copy, const Sexp& accumulator, const Sexp& factor) {
    const auto operand = [&]() -> Sexp {
      if (random_.one_in(5)) return random_.one_in(8) ? get(accumulator) : factor;
      Stream stream = random_.among(streams_);
      if (random_.one_in(4)) stream.offset += random_.pick({1, 4, 15, 16, 17, 31, 32});
      const char* const part = random_.pick({"v128.load8x8_s", "v128.load32_splat"});
      return {random_.one_in(8) ? part : "v128.load", place(stream, copy)};
    };
    Sexp list;
    for (int results = random_.pick({1, 1, 2}); results > 0; --results) {
      Sexp value = operand();
      // Sums between the operations keep one from hiding what another did.
      for (int count = random_.between(0, 3); count > 0; --count)
        value = {"i8x16.add", code_.vector_operation(value, operand()), operand()};
      if (random_.one_in(3)) {
        const std::string name =
            std::string(random_.pick({"i8x16", "i16x8", "i32x4"})) +
            random_.pick({".add", ".add", ".sub", ".min_s", ".min_u", ".max_s", ".max_u", ".eq"});
        const char* const other = random_.pick({"v128.and", "v128.or", "v128.xor", "i64x2.sub"});
        const Sexp op = random_.one_in(4) ? other : name;
        list += set(accumulator, random_.one_in(3) ? Sexp{op, value, get(accumulator)}
                                                   : Sexp{op, get(accumulator), value});
      } else {
        list += {"v128.store", place(random_.among(streams_), copy), value};
      }
    }
    // The first stream has to be accessed.
    return list += {"drop", {"v128.load", place(streams_[0], copy)}};
  }

  Sexp work() {
    const bool is_float = width_.type == 'f' || width_.type == 'F';
    const Sexp accumulator =
        is_float ? code_.loose_variable(width_.type) : code_.variable(width_.type);
    const Sexp factor = code_.fresh(type_name(width_.type));
    setup_ += set(factor, code_.value(width_.type, 1));
    shifts_in_offset_ = random_.one_in(2);
    const int flawed = random_.one_in(3) ? random_.below(copies_) : -1;
    const int flaw = random_.between(1, 5);
    // Producers reorder the copies of a sum. For other work that is one more near miss.
    const int reordering = copies_ != 3 && random_.one_in(5) ? random_.below(copies_) : 0;
    const Random choices = random_;
    Sexp list = addresses_;
    for (int copy = 0; copy < copies_; ++copy) {
      random_ = choices;
      list += is_vectorised_ ? vector_copy(copy, accumulator, get(factor))
                             : one_copy(copy ^ reordering, copy == flawed ? flaw : 0, accumulator,
                                        get(factor));
    }
    return list;
  }

  Sexp disturbance() {
    const Stream& stream = random_.among(streams_);
    const Sexp byte = {"i32.load8_u", place(stream, 0)};
    const Width other = code_.width_of(random_.pick({'i', 'I'}));
    Sexp write = {other.store, place(stream, random_.below(3)), code_.value(other.type, 0)};
    switch (random_.below(12)) {
      case 0: return {"br_if", done_, data_test()};
      case 1: return {"if", data_test(), {"then", write}};
      case 2: return {"if", data_test(), {"then", write}, {"else", code_.observe('i', byte)}};
      case 3: return code_.observe('i', {"i32.div_u", get("$n"), byte});
      case 4: return {"global.set", "$G", {"i64.add", "(global.get $G)", extend(byte)}};
      case 5: return {"if", data_test(), {"then", code_.grow()}};
      case 6:
        return {"i32.store8", {"i32.add", random_.one_in(2) ? i32(0) : get("$c"), byte}, byte};
      case 7:
        return {"block", {"block", {"br_table 0 1 0", done_, {"i32.shr_u", byte, i32(6)}}}, write};
      case 8: return {"if", data_test(), {"then", {"return", extend(narrow(get(counter_)))}}};
      case 9: return code_.bulk_operation(stream.address, code_.pointer());
      case 10: return uses_global_ ? write : code_.statement(0);
      default: return write;
    }
  }

  Code& code_;
  Random& random_;
  bool is_vectorised_;
  const Sexp done_ = code_.label();
  const Sexp again_ = code_.label();
  int copies_ = 1;
  bool is_plain_ = true;
  Width width_{};

  std::string type_;  // of the counter
  Sexp counter_, start_, limit_;
  int unit_ = 1;  // by which the counter moves for each copy
  int step_ = 1;
  bool ends_at_zero_ = false;
  bool has_wide_limit_ = false;

  std::vector<Stream> streams_;
  bool shifts_in_offset_ = false;
  bool uses_global_ = false;
  int slots_ = 0;
  Sexp setup_, addresses_, bumps_;
};

}  // namespace

Sexp vector_loop(Code& code) { return Loop(code, code.features.simd).write(); }

Sexp counted_loops(Code& code) {
  Sexp body = Loop(code).write();
  if (code.random.one_in(8)) body += Loop(code).write();
  if (!code.random.one_in(8)) return body;
  const Sexp turns = code.fresh("i32");
  const Sexp outer = code.label();
  return {"loop",
          outer,
          body,
          set("$a", {"i32.add", get("$a"), i32(3)}),
          {"br_if", outer, {"i32.lt_u", tee(turns, {"i32.add", get(turns), i32(1)}), i32(2)}}};
}

}  // namespace smelt::differential
