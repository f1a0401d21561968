#include "translator/read/text.h"

#include <fmt/format.h>
#include <pthread.h>
#include <wabt/binary-writer.h>
#include <wabt/cast.h>
#include <wabt/stream.h>
#include <wabt/wast-lexer.h>
#include <wabt/wast-parser.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <system_error>

#include "translator/read/binary.h"
#include "translator/read/limits.h"
#include "translator/read/text_losses.h"
#include "translator/read/text_names.h"
#include "translator/read/text_places.h"

namespace smelt::read {
namespace {

using Kind = ModuleError::Kind;
using wabt::TokenType;

std::unique_ptr<wabt::WastLexer> lexer_for(std::string_view text, wabt::Errors& errors) {
  return wabt::WastLexer::CreateBufferLexer("", text.data(), text.size(), &errors);
}

bool is_gc_word(std::string_view word) {
  constexpr std::string_view kWords[] = {
      "rec",           "sub",        "struct",    "array",    "any",      "eq",
      "i31",           "none",       "nofunc",    "noextern", "noexn",    "anyref",
      "eqref",         "i31ref",     "structref", "arrayref", "nullref",  "nullfuncref",
      "nullexternref", "nullexnref", "ref.eq",    "ref.test", "ref.cast", "ref.i31"};
  constexpr std::string_view kPrefixes[] = {"struct.", "array.",     "i31.",
                                            "any.",    "br_on_cast", "extern.convert"};
  return std::ranges::find(kWords, word) != std::end(kWords) ||
         std::ranges::any_of(kPrefixes, [&](auto prefix) { return word.starts_with(prefix); });
}

struct Survey {
  std::size_t depth = 0;
  std::string gc_place;      // of the first word that belongs to GC
  std::string binary_place;  // of the word `binary`, where it is a module's
};

// wabt's parser recurses on nesting, so the depth has to be known before it starts.
Survey survey(std::string_view text) {
  wabt::Errors ignored;
  const auto lexer = lexer_for(text, ignored);
  Survey result;
  std::size_t depth = 0;
  TokenType previous = TokenType::Eof;
  for (wabt::Token token = lexer->GetToken(); token.token_type() != TokenType::Eof;
       token = lexer->GetToken()) {
    const TokenType type = token.token_type();
    switch (type) {
      case TokenType::Lpar:
      case TokenType::LparAnn: ++depth; break;
      case TokenType::Block:
      case TokenType::Loop:
      case TokenType::If:
      case TokenType::Try:
      case TokenType::TryTable: depth += previous == TokenType::Lpar ? 0 : 1; break;
      case TokenType::Delegate: depth -= previous != TokenType::Lpar && depth > 0 ? 1 : 0; break;
      case TokenType::Rpar:
      case TokenType::End: depth -= depth > 0 ? 1 : 0; break;
      default: break;
    }
    if (type == TokenType::Bin && depth == 1) result.binary_place = place_of(token.loc);
    previous = type;
    result.depth = std::max(result.depth, depth);
    // A folded `if` takes two levels, and the module and the function a few more.
    if (depth > 2 * limits::kNesting + 8) {
      throw ModuleError(Kind::OverLimit, place_of(token.loc),
                        fmt::format("more than {} nested blocks", limits::kNesting));
    }
    const bool is_gc = type == TokenType::Struct || type == TokenType::Array ||
                       (type == TokenType::Reserved && is_gc_word(token.text()));
    if (is_gc && result.gc_place.empty()) result.gc_place = place_of(token.loc);
    ignored.clear();
  }
  return result;
}

void run_with_stack(std::size_t bytes, const std::function<void()>& work) {
  struct Job {
    const std::function<void()>* work;
    std::exception_ptr failure;
  } job{&work, nullptr};
  const auto run = [](void* argument) -> void* {
    auto* started = static_cast<Job*>(argument);
    try {
      (*started->work)();
    } catch (...) {
      started->failure = std::current_exception();
    }
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run, &job);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
  pthread_join(thread, nullptr);
  if (job.failure) std::rethrow_exception(job.failure);
}

// wabt's parser, its writer and its module's destructor all recurse on nesting.
void with_room(const Survey& surveyed, const std::function<void()>& work) {
  constexpr std::size_t kShallow = 64;
  constexpr std::size_t kStackPerLevel = 8U << 10;
  if (surveyed.depth <= kShallow) return work();
  run_with_stack((surveyed.depth + kShallow) * kStackPerLevel, work);
}

// It has parts of GC's syntax, and would take them for something else.
wabt::Features features() {
  wabt::Features all;
  all.EnableAll();
  all.disable_gc();
  all.disable_compact_imports();
  return all;
}

// Null, with an error, if wabt cannot read the text.
std::unique_ptr<wabt::Module> parse(std::string_view text, wabt::Errors& errors) {
  wabt::WastParseOptions options(features());
  std::unique_ptr<wabt::Module> module;
  const auto lexer = lexer_for(text, errors);
  if (wabt::Succeeded(wabt::ParseWatModule(lexer.get(), &module, &errors, &options)) && module)
    return module;
  errors.emplace_back(wabt::ErrorLevel::Error, wabt::Location("", 1, 1, 1),
                      "the text cannot be parsed");
  return nullptr;
}

std::string write(wabt::Module& module) {
  resolve_remaining_names(module);
  wabt::MemoryStream stream;
  wabt::WriteBinaryOptions options;
  options.features = features();
  options.write_debug_names = true;
  if (wabt::Failed(wabt::WriteBinaryModule(&stream, &module, options))) {
    throw ModuleError(Kind::Malformed, "", "the text cannot be encoded");
  }
  const std::vector<std::uint8_t>& bytes = stream.output_buffer().data;
  return {bytes.begin(), bytes.end()};
}

// The bytes of `(module binary "...")`, or nothing if the text is not of that form. wabt would
// decode them without validating, and write what it made of them.
std::optional<std::string> quoted_binary(std::string_view text) {
  wabt::Errors errors;
  const auto lexer = lexer_for(text, errors);
  wabt::Token token = lexer->GetToken();
  const auto accept = [&](TokenType type) {
    if (token.token_type() != type) return false;
    token = lexer->GetToken();
    return true;
  };
  if (!accept(TokenType::Lpar) || !accept(TokenType::Module)) return std::nullopt;
  accept(TokenType::Var);
  if (!accept(TokenType::Bin)) return std::nullopt;
  while (accept(TokenType::Text)) {
  }
  if (accept(TokenType::Rpar) && token.token_type() == TokenType::Eof) {
    // Only in an assertion does wabt leave the bytes as they are.
    const std::string assertion = fmt::format("(assert_malformed {}\n\"\")", text);
    wabt::WastParseOptions options(features());
    std::unique_ptr<wabt::Script> script;
    if (wabt::Succeeded(
            ParseWastScript(lexer_for(assertion, errors).get(), &script, &errors, &options))) {
      const auto* command = wabt::cast<wabt::AssertMalformedCommand>(script->commands[0].get());
      const auto& bytes = wabt::cast<wabt::BinaryScriptModule>(command->module.get())->data;
      return std::string(bytes.begin(), bytes.end());
    }
  }
  throw ModuleError(Kind::Malformed, place_of(token.loc),
                    "expected a binary module to hold only strings");
}

// If neither can read the text, wabt says why, unless it stopped at something that it does not
// know.
std::string assemble_outside(std::string_view text, const Assembler& assembler,
                             const Survey& surveyed, const wabt::Error& error) {
  const bool uses_gc = !surveyed.gc_place.empty();
  try {
    if (auto binary = assembler ? assembler(text) : std::nullopt) return std::move(*binary);
  } catch (const ModuleError&) {
    if (uses_gc) throw;
    throw ModuleError(Kind::Malformed, place_of(error.loc), error.message);
  }
  if (uses_gc) {
    throw ModuleError(Kind::Unread, surveyed.gc_place,
                      fmt::format("this text uses garbage collection (GC); {}", kInstallAssembler));
  }
  throw ModuleError(
      Kind::Malformed, place_of(error.loc),
      fmt::format("{} (if this is newer syntax, {})", error.message, kInstallAssembler));
}

}  // namespace

std::string assemble(std::string_view text, const Assembler& assembler) {
  if (auto binary = quoted_binary(text)) return std::move(*binary);
  const Survey surveyed = survey(text);
  if (!surveyed.binary_place.empty())
    throw ModuleError(Kind::Malformed, surveyed.binary_place, "unexpected token binary");
  wabt::Errors errors;
  std::optional<std::string> binary;
  with_room(surveyed, [&] {
    const auto module = parse(text, errors);
    wabt::Errors ignored;
    if (module && check_for_losses(*lexer_for(text, ignored), *module, errors))
      binary = write(*module);
  });
  return binary ? std::move(*binary) : assemble_outside(text, assembler, surveyed, errors.front());
}

// An offset in a binary that the user never sees would only mislead.
ir::Module decode_text(std::string_view text, const ReadOptions& options) {
  if (const auto binary = quoted_binary(text)) return decode(*binary);
  const std::string binary = assemble(text, options.assembler);
  try {
    return decode_assembled(binary);
  } catch (const InvalidModule& error) {
    std::optional<wabt::Location> location;
    with_room(survey(text), [&] {
      wabt::Errors ignored;
      if (const auto module = parse(text, ignored)) location = locate(*module, error.site);
    });
    throw ModuleError(error.kind(), location ? place_of(*location) : "", error.what());
  } catch (const ModuleError& error) {
    throw ModuleError(error.kind(), "", error.what());
  }
}

}  // namespace smelt::read
