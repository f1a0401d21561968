#include "tests/verdicts/mutate.h"

#include <algorithm>
#include <optional>

namespace smelt::verdicts {
namespace {

using ir::Code;
using Position = std::optional<std::size_t>;

bool is_piece(const Token& token) { return token.role == Role::Item || token.role == Role::Part; }

class Mutator {
 public:
  Mutator(Tokens& tokens, const Tokens& donor, bool uses_gc, Random& random)
      : tokens_(tokens), donor_(donor), random_(random), new_(random, uses_gc) {}

  // False if the module has nothing that the chosen change applies to.
  bool run() {
    const int choice = random_.below(100);
    if (choice < 30) return change_leaf();
    if (choice < 33) return change_length();
    if (choice < 40) return remove();
    if (choice < 54) return splice();
    if (choice < 68) return invent();
    if (choice < 76) return wrap();
    return add_trial();
  }

 private:
  template <typename Predicate>
  Position choose(const Tokens& among, const Predicate& fits) {
    const auto count = std::ranges::count_if(among, fits);
    if (count == 0) return std::nullopt;
    for (std::size_t at = 0, left = random_.below(count);; ++at) {
      if (fits(among[at]) && left-- == 0) return at;
    }
  }

  // Instructions would crowd out all other sorts.
  Position choose_piece() {
    const bool wants_code = random_.one_in(2);
    return choose(tokens_, [&](const Token& token) {
      return is_piece(token) && (token.sort() == Sort::Instruction) == wants_code;
    });
  }

  // One in a function, unless the module has none.
  Position choose_instruction() {
    const auto body = choose(tokens_, [](const Token& token) {
      return token.role == Role::List && token.sort() == Sort::Locals;
    });
    if (!body) return std::nullopt;
    Position chosen;
    int seen = 0;
    for (std::size_t at = end_of(tokens_, *body); tokens_[at].opens(); at = end_of(tokens_, at)) {
      if (random_.one_in(++seen)) chosen = at;
    }
    return chosen;
  }

  void erase(std::size_t at) {
    tokens_.erase(tokens_.begin() + at, tokens_.begin() + end_of(tokens_, at));
  }

  void insert_new(std::size_t at) {
    tokens_.insert(tokens_.begin() + at, new_.tokens.begin(), new_.tokens.end());
    new_.tokens.clear();
  }

  // Puts the new piece in place of the one at `at`, or beside it.
  void place_new(std::size_t at) {
    const Role role = new_.tokens[0].role = tokens_[at].role;
    if (role == Role::Part || random_.one_in(2)) {
      erase(at);
    } else if (random_.one_in(2)) {
      at = end_of(tokens_, at);
    }
    insert_new(at);
  }

  bool change_leaf() {
    using enum Role;
    const Role role = random_.pick({Byte, Byte, Byte, Payload, Index, Index, Index, Index, Number,
                                    Number, Signed, ValueType, ValueType, ValueType, ValueType,
                                    HeapType, HeapType, BlockType, BlockType});
    const Position at = choose(tokens_, [&](const Token& token) { return token.role == role; });
    if (!at) return false;
    Token& token = tokens_[*at];
    if (role != Payload && role != Byte && random_.one_in(12)) {
      token.padding = random_.pick({1, 3, 4, 5, 8, 9, 10});
    } else if (token.prefix != 0 && random_.one_in(3)) {
      token.prefix ^= 0x63 ^ 0x64;
    } else if (random_.one_in(3)) {
      token.value += random_.pick({-1, 1});
    } else {
      new_.leaf(role);
      token = new_.tokens[0];
    }
    return true;
  }

  bool change_length() {
    const Position at =
        choose(tokens_, [](const Token& token) { return token.role <= Role::List; });
    if (!at) return false;
    if (random_.one_in(2)) {
      tokens_[*at].padding = random_.between(3, 5);
    } else {
      tokens_[*at].skew = random_.pick<std::int8_t>({-1, 1, 100});
    }
    return true;
  }

  bool remove() {
    const Position at = choose_piece();
    if (!at || tokens_[*at].role != Role::Item) return false;
    erase(*at);
    return true;
  }

  bool splice() {
    const Position at = choose_piece();
    if (!at) return false;
    const Sort sort = tokens_[*at].sort();
    const Tokens& source = random_.one_in(3) ? donor_ : tokens_;
    const Position from =
        choose(source, [&](const Token& token) { return is_piece(token) && token.sort() == sort; });
    if (!from) return false;
    std::size_t end = end_of(source, *from);
    while (sort == Sort::Instruction && source[end].opens() && random_.one_in(2))
      end = end_of(source, end);
    new_.tokens.assign(source.begin() + *from, source.begin() + end);
    place_new(*at);
    return true;
  }

  bool invent() {
    if (random_.one_in(4)) {  // the only way into a list that is empty
      const Position list =
          choose(tokens_, [](const Token& token) { return token.role == Role::List; });
      if (!list || !new_.group(Role::Item, tokens_[*list].sort())) return false;
      insert_new(end_of(tokens_, *list) - 1);
      return true;
    }
    const Position at = choose_piece();
    if (!at || !new_.group(Role::Item, tokens_[*at].sort())) return false;
    place_new(*at);
    return true;
  }

  // Puts a few instructions into a block, which may have a second arm.
  bool wrap() {
    const Position start = choose_instruction();
    if (!start) return false;
    std::size_t end = *start;
    while (tokens_[end_of(tokens_, end)].opens() && !random_.one_in(3)) end = end_of(tokens_, end);
    const Code opener =
        random_.pick({Code::Block, Code::Loop, Code::If, Code::Try, Code::TryTable});
    if ((opener == Code::If || opener == Code::Try) && random_.one_in(2)) {
      new_.instruction(opener == Code::If ? Code::Else
                                          : random_.pick({Code::Catch, Code::CatchAll}));
      new_.instruction(random_.pick({Code::Nop, Code::Unreachable, Code::Rethrow, Code::Br}));
    }
    new_.instruction(opener == Code::Try && random_.one_in(3) ? Code::Delegate : Code::End);
    insert_new(end);
    if (opener == Code::If) new_.instruction(Code::I32Const);
    new_.instruction(opener);
    insert_new(*start);
    return true;
  }

  bool add_trial() {
    const Position at = choose_instruction();
    if (!at) return false;
    random_.one_in(8) ? new_.instruction(Code::Unreachable) : new_.trial_block();
    insert_new(*at);
    return true;
  }

  Tokens& tokens_;
  const Tokens& donor_;
  Random& random_;
  Inventor new_;
};

}  // namespace

void mutate(Tokens& tokens, const Tokens& donor, bool uses_gc, Random& random) {
  constexpr int kAttempts = 20;
  for (int i = 0; i < kAttempts; ++i) {
    if (Mutator(tokens, donor, uses_gc, random).run()) return;
  }
}

void damage(std::string& bytes, Random& random) {
  const std::size_t at = random.below(bytes.size());
  switch (random.below(5)) {
    case 0: bytes.resize(at); break;
    case 1: bytes.erase(at, 1); break;
    case 2: bytes.insert(at, 1, static_cast<char>(random.bits())); break;
    default: bytes[at] = static_cast<char>(bytes[at] ^ 1 << random.below(8));
  }
}

}  // namespace smelt::verdicts
