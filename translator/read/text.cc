#include "translator/read/text.h"

#include <fmt/format.h>
#include <pthread.h>
#include <wabt/binary-writer.h>
#include <wabt/cast.h>
#include <wabt/literal.h>
#include <wabt/stream.h>
#include <wabt/validator.h>
#include <wabt/wast-lexer.h>
#include <wabt/wast-parser.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <system_error>

#include "translator/error.h"
#include "translator/read/limits.h"
#include "translator/read/section_reader.h"
#include "translator/read/text_names.h"

namespace smelt::read {
namespace {

using Kind = ModuleError::Kind;
using wabt::TokenType;

std::string place_of(const wabt::Location& location) {
  return fmt::format("{}:{}", location.line, location.first_column);
}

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
  std::string gc_place;  // of the first word that belongs to GC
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

// wabt compares types by recursion, without end on a recursive one and for ages on a huge one.
void check_type_sizes(const wabt::Module& module) {
  std::vector<std::uint64_t> sizes;
  for (const wabt::TypeEntry* entry : module.types) {
    std::uint64_t size = 1;
    if (const auto* function = wabt::dyn_cast<wabt::FuncType>(entry)) {
      for (const wabt::TypeVector* types :
           {&function->sig.param_types, &function->sig.result_types}) {
        for (const wabt::Type type : *types) {
          const std::size_t target =
              type.IsReferenceWithIndex() ? type.GetReferenceIndex() : SIZE_MAX;
          if (target == sizes.size())
            throw ModuleError(Kind::UsesGc, place_of(entry->loc), kRecursiveType);
          if (target != SIZE_MAX && target > sizes.size())
            throw ModuleError(Kind::Invalid, place_of(entry->loc), "unknown type");
          size += target == SIZE_MAX ? 0 : sizes[target];
        }
      }
    }
    if (size > limits::kTypeSpelling) {
      throw ModuleError(Kind::OverLimit, place_of(entry->loc),
                        fmt::format("more than {} types within one type", limits::kTypeSpelling));
    }
    sizes.push_back(size);
  }
}

// The binary reader validates everything again, and has the last word on the rules where wabt's
// are out of date. This pass is for errors with a line and column.
void validate(const wabt::Module& module) {
  constexpr std::string_view kOutdated[] = {"can only reference an imported global",
                                            "type mismatch in return_call_indirect",
                                            "catch signature doesn't match"};
  wabt::Errors errors;
  wabt::ValidateModule(&module, &errors, wabt::ValidateOptions(supported_features()));
  for (const wabt::Error& error : errors) {
    const auto matches = [&](auto rule) { return error.message.find(rule) != std::string::npos; };
    if (std::ranges::any_of(kOutdated, matches)) continue;
    throw ModuleError(Kind::Invalid, place_of(error.loc), error.message);
  }
}

// wabt's parser stops at a 32-bit memory's or table's limit of 2^32, but the text format has 64
// bits.
bool is_large_limit(std::string_view message) {
  constexpr std::string_view kStart = "invalid int \"";
  if (!message.starts_with(kStart) || !message.ends_with('"')) return false;
  const std::string_view number = message.substr(kStart.size(), message.size() - kStart.size() - 1);
  std::uint64_t value = 0;
  return wabt::Succeeded(wabt::ParseUint64(number, &value)) && value > UINT32_MAX;
}

std::string parse_and_write(std::string_view text, const Survey& surveyed) {
  wabt::Errors errors;
  wabt::WastParseOptions options(supported_features());
  std::unique_ptr<wabt::Module> module;
  const auto lexer = lexer_for(text, errors);
  if (wabt::Failed(wabt::ParseWatModule(lexer.get(), &module, &errors, &options)) || !module) {
    if (!surveyed.gc_place.empty()) {
      throw ModuleError(Kind::UsesGc, surveyed.gc_place, kUsesGc);
    }
    if (errors.empty()) throw ModuleError(Kind::Malformed, "", "the text cannot be parsed");
    const wabt::Error& error = errors.front();
    throw ModuleError(is_large_limit(error.message) ? Kind::Invalid : Kind::Malformed,
                      place_of(error.loc), error.message);
  }
  check_type_sizes(*module);
  resolve_remaining_names(*module);
  validate(*module);

  wabt::MemoryStream stream;
  wabt::WriteBinaryOptions write_options;
  write_options.features = supported_features();
  write_options.write_debug_names = true;
  if (wabt::Failed(wabt::WriteBinaryModule(&stream, module.get(), write_options))) {
    throw ModuleError(Kind::Malformed, "", "the text cannot be encoded");
  }
  const std::vector<std::uint8_t>& bytes = stream.output_buffer().data;
  return {bytes.begin(), bytes.end()};
}

}  // namespace

std::string assemble(std::string_view text) {
  constexpr std::size_t kShallow = 64;
  constexpr std::size_t kStackPerLevel = 8U << 10;
  const Survey surveyed = survey(text);
  if (surveyed.depth <= kShallow) return parse_and_write(text, surveyed);
  std::string binary;
  run_with_stack((surveyed.depth + kShallow) * kStackPerLevel,
                 [&] { binary = parse_and_write(text, surveyed); });
  return binary;
}

}  // namespace smelt::read
