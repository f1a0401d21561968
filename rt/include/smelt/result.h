// For C++17 hosts: a trap as a value, and the result of a call that may trap.
#ifndef SMELT_RESULT_H
#define SMELT_RESULT_H

#include <smelt/backtrace.h>
#include <smelt/rt.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace smelt {

// Why a call failed. A host function may throw or return one to make its guest trap.
class Trap : public std::exception {
 public:
  explicit Trap(std::string message) : Trap(SMELT_TRAP_HOST, std::move(message)) {}
  explicit Trap(smelt_status kind) : Trap(kind, smelt_status_text(kind)) {}
  Trap(smelt_status kind, std::string message, std::exception_ptr cause = nullptr)
      : kind_(kind), message_(std::move(message)), cause_(std::move(cause)) {}

  [[nodiscard]] smelt_status kind() const noexcept { return kind_; }
  [[nodiscard]] const std::string& message() const noexcept { return message_; }
  [[nodiscard]] const char* what() const noexcept override { return message_.c_str(); }

  // What a host function threw, if that was not itself a Trap.
  [[nodiscard]] const std::exception_ptr& cause() const noexcept { return cause_; }

  // See smelt_last_detail.
  [[nodiscard]] const char* detail() const noexcept {
    return evidence_ ? evidence_->detail.c_str() : "";
  }

  // The guest's frames, innermost first. Empty unless smelt_record_backtraces was called before.
  [[nodiscard]] std::vector<smelt_frame> backtrace() const {
    smelt_frame* frames = nullptr;
    const std::size_t count = smelt_frames_of(evidence_ ? &evidence_->trace : nullptr, &frames);
    const std::unique_ptr<void, void (*)(void*)> owner(frames, std::free);
    return {frames, frames + count};
  }

  // Takes those two from this thread's latest failure, unless it has them.
  void take_evidence() {
    const smelt_trace* trace = smelt_last_trace();
    const char* text = smelt_last_detail();
    if (evidence_ || (trace == nullptr && *text == '\0')) return;
    evidence_ =
        std::make_shared<Evidence>(Evidence{text, trace != nullptr ? *trace : smelt_trace{}});
  }

 private:
  struct Evidence {
    std::string detail;
    smelt_trace trace;
  };

  std::shared_ptr<const Evidence> evidence_;
  smelt_status kind_;
  std::string message_;
  std::exception_ptr cause_;
};

template <typename T = void>
class Result;

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Trap trap) : trap_(std::move(trap)) {}

  explicit operator bool() const noexcept { return !trap_; }
  [[nodiscard]] smelt_status status() const noexcept { return trap_ ? trap_->kind() : SMELT_OK; }

  // Only for a call that failed.
  [[nodiscard]] const Trap& trap() const {
    if (!trap_) std::abort();
    return *trap_;
  }

  // Throws the trap, if there is one. Where exceptions are turned off, it prints it and aborts.
  void value() const {
    if (!trap_) return;
#ifdef __cpp_exceptions
    throw Trap(*trap_);
#else
    (void)std::fprintf(stderr, "smelt: %s\n", trap_->what());
    std::abort();
#endif
  }

 private:
  std::optional<Trap> trap_;
};

// A value or a trap. Taking the value of a trap is as for Result<void>::value.
template <typename T>
class [[nodiscard]] Result : private Result<void> {
 public:
  Result(const T& value) : value_(value) {}
  Result(T&& value) : value_(std::move(value)) {}
  Result(Trap trap) : Result<void>(std::move(trap)) {}

  using Result<void>::operator bool;
  using Result<void>::status;
  using Result<void>::trap;

  T& value() & { return Result<void>::value(), value_; }
  [[nodiscard]] const T& value() const& { return Result<void>::value(), value_; }
  T value() && { return std::move(value()); }

  T& operator*() & { return value(); }
  const T& operator*() const& { return value(); }
  T operator*() && { return std::move(value()); }
  T* operator->() { return &value(); }
  const T* operator->() const { return &value(); }

 private:
  T value_{};
};

namespace detail {

// A big-endian host swaps a number's bytes, and cannot know where a struct's members are.
template <typename T>
constexpr bool has_known_order() {
  return !SMELT_BIG_ENDIAN || sizeof(T) == 1 || std::is_arithmetic_v<T> || std::is_enum_v<T>;
}

// A host function's trap crosses the guest's frames as a status. The rest of it waits here.
inline thread_local std::optional<Trap> raised;

__attribute__((cold, noinline)) inline Trap last_trap(smelt_status status) {
  std::optional<Trap> trap = std::exchange(raised, std::nullopt);
  const std::string message = smelt_last_message();
  // The runtime keeps only the start of a long message, and puts its own in place of an empty one.
  const std::string& full = trap ? trap->message() : message;
  const bool is_same =
      trap && trap->kind() == status &&
      (full.empty() ||
       std::mismatch(message.begin(), message.end(), full.begin(), full.end()).first ==
           message.end());
  if (!is_same) trap.emplace(status, message);
  trap->take_evidence();
  return std::move(*trap);
}

// Runs a host function that gives an R or a Result<R>, and makes the guest trap if it fails. A trap
// is raised only here, when the function's frames and every object in this one are gone, so no
// destructor is skipped.
template <typename R, typename Call>
R call_for_guest(const Call& call) {
#ifdef __cpp_exceptions
  try {
#endif
    if constexpr (std::is_same_v<decltype(call()), R>) {
      return call();
    } else {
      Result<R> result = call();
      if (result) return std::move(result).value();
      raised = result.trap();
    }
#ifdef __cpp_exceptions
  } catch (const Trap& trap) {
    raised = trap;
  } catch (const std::exception& error) {
    raised = Trap(SMELT_TRAP_HOST, error.what(), std::current_exception());
  } catch (...) {
    raised = Trap(SMELT_TRAP_HOST, smelt_status_text(SMELT_TRAP_HOST), std::current_exception());
  }
#endif
  smelt_raise(raised->kind(), raised->what());
}

}  // namespace detail

// For what a function of the C API has just returned.
inline Result<> result_of(smelt_status status) {
  if (status != SMELT_OK) return detail::last_trap(status);
  return {};
}

template <typename T>
Result<T> result_of(smelt_status status, const T& value) {
  if (status != SMELT_OK) return detail::last_trap(status);
  return value;
}

}  // namespace smelt

#endif
