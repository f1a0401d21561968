// The one error that the translator reports: something is wrong with its input. Any other exception
// that leaves the translator is a bug in smelt.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace smelt {

class ModuleError : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    Malformed,  // not WebAssembly, or not decodable
    Invalid,    // decodable, but against the validation rules
    Unread,     // text that needs an assembler which is not installed
    Component,  // a component, not a core module
    OverLimit,  // beyond one of the limits in read/limits.h
  };

  ModuleError(Kind kind, std::string place, const std::string& cause)
      : std::runtime_error(cause), kind_(kind), place_(std::move(place)) {}

  [[nodiscard]] Kind kind() const { return kind_; }

  // "LINE:COLUMN" in text, "0xOFFSET" in a binary, or empty for the input as a whole.
  [[nodiscard]] const std::string& place() const { return place_; }

 private:
  Kind kind_;
  std::string place_;
};

// What a failure to translate says about the module. Only the first two say that it is wrong.
enum class ErrorClass : std::uint8_t { Malformed, Invalid, Unsupported, OverLimit, Internal };

inline ErrorClass class_of(const std::exception& error) {
  const auto* refusal = dynamic_cast<const ModuleError*>(&error);
  if (refusal == nullptr) return ErrorClass::Internal;
  switch (refusal->kind()) {
    case ModuleError::Kind::Malformed: return ErrorClass::Malformed;
    case ModuleError::Kind::Invalid: return ErrorClass::Invalid;
    case ModuleError::Kind::Unread:
    case ModuleError::Kind::Component: return ErrorClass::Unsupported;
    case ModuleError::Kind::OverLimit: return ErrorClass::OverLimit;
  }
  return ErrorClass::Internal;
}

inline std::string_view name_of(ErrorClass error_class) {
  switch (error_class) {
    case ErrorClass::Malformed: return "malformed";
    case ErrorClass::Invalid: return "invalid";
    case ErrorClass::Unsupported: return "unsupported";
    case ErrorClass::OverLimit: return "past a limit";
    case ErrorClass::Internal: break;
  }
  return "internal error";
}

}  // namespace smelt
