// For C++17 hosts: callables as a guest's function pointers, and calls of the guest's own.
//
// Parameters and results are integers of 32 or 64 bits, float, double, smelt_v128 and Pointer<T>.
#ifndef SMELT_CALLBACK_CXX_H
#define SMELT_CALLBACK_CXX_H

#include <smelt/callback.h>
#include <smelt/data_cxx.h>
#include <smelt/result.h>

#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

namespace smelt {
namespace detail {

// How a T is passed to or from a guest whose pointers are of the type `Address`.
template <typename T, typename Address>
struct Passed {
  static constexpr bool is_integer = std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);
  static_assert(is_integer || std::is_void_v<T> || std::is_same_v<T, float> ||
                    std::is_same_v<T, double> || std::is_same_v<T, smelt_v128>,
                "a guest has no such type; its pointers are smelt::Pointer");
  using Unsigned = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  using Raw = std::conditional_t<is_integer, Unsigned, T>;
  static constexpr const char* code = is_integer        ? (sizeof(T) == 4 ? "i" : "I")
                                      : sizeof(T) == 16 ? "v"
                                      : sizeof(T) == 4  ? "f"
                                                        : "F";
  static T from(smelt_guest /*guest*/, Raw raw) { return static_cast<T>(raw); }
};

template <typename Address>
struct Passed<void, Address> {
  using Raw = void;
  static constexpr const char* code = "";
};

template <typename T, typename Address>
struct Passed<Pointer<T>, Address> {
  using Raw = Address;
  static constexpr const char* code = Passed<Address, Address>::code;
  static Pointer<T> from(smelt_guest guest, Raw raw) { return {guest, raw}; }
};

template <typename Address, typename R, typename... Parameters>
std::string signature_of() {
  return (std::string() + ... + Passed<Parameters, Address>::code) + ":" + Passed<R, Address>::code;
}

template <typename T>
struct Unwrapped {
  using Type = T;
};
template <typename T>
struct Unwrapped<Result<T>> {
  using Type = T;
};

// A callable that may be released while it runs. The last of its owner and its calls frees it.
struct Closure {
  Closure() = default;
  Closure(const Closure&) = delete;
  Closure& operator=(const Closure&) = delete;
  virtual ~Closure() = default;

  struct Leave {
    void operator()(Closure* closure) const noexcept {
      if (--closure->users == 0) delete closure;
    }
  };
  using Use = std::unique_ptr<Closure, Leave>;

  smelt_guest guest = {};
  unsigned users = 1;
};

template <typename F, typename Returned, typename... Parameters>
struct TypedClosure : Closure {
  using R = typename Unwrapped<Returned>::Type;

  explicit TypedClosure(F given) : callable(std::move(given)) {}

  template <typename Address>
  static typename Passed<R, Address>::Raw call(void* context,
                                               typename Passed<Parameters, Address>::Raw... raw) {
    auto* self = static_cast<TypedClosure*>(context);
    return static_cast<typename Passed<R, Address>::Raw>(call_for_guest<R>([&] {
      ++self->users;
      const Use use(self);
      return self->callable(Passed<Parameters, Address>::from(self->guest, raw)...);
    }));
  }

  template <typename Address>
  smelt_status offer(smelt_callback& callback) {
    return smelt_callback_create(guest, signature_of<Address, R, Parameters...>().c_str(),
                                 reinterpret_cast<smelt_code>(call<Address>), this, &callback);
  }

  F callable;
};

template <typename F, typename Returned, typename... Parameters>
TypedClosure<F, Returned, std::decay_t<Parameters>...> closure_type(
    const std::function<Returned(Parameters...)>&);

}  // namespace detail

// Owns a function pointer that leads to the host, and converts to the integer that the guest takes.
// Once it is destroyed, the guest traps if it calls the pointer. It may outlive its instance.
class Callback {
 public:
  Callback() = default;
  Callback(Callback&& other) noexcept { *this = std::move(other); }
  Callback& operator=(Callback&& other) noexcept {
    smelt_callback old = std::exchange(raw_, std::exchange(other.raw_, {}));
    smelt_callback_release(&old);
    closure_ = std::move(other.closure_);
    return *this;
  }
  ~Callback() { smelt_callback_release(&raw_); }

  template <typename Integer, typename = detail::IfAddress<Integer>>
  operator Integer() const noexcept {
    return raw_.pointer;
  }

  // The callable's parameters may not be `auto`. It may return a Result, or throw, to trap.
  template <typename F>
  static Result<Callback> create(smelt_guest guest, F callable) {
    using Typed = decltype(detail::closure_type<F>(std::function{callable}));
    if constexpr (std::is_pointer_v<F>) {
      if (callable == nullptr) return Trap(SMELT_TRAP_NULL_FUNCTION);
    }
    Callback made;
    auto* closure = new Typed(std::move(callable));
    made.closure_.reset(closure);
    closure->guest = guest;
    const smelt_status status = smelt_pointer_size(guest) == 4
                                    ? closure->template offer<std::uint32_t>(made.raw_)
                                    : closure->template offer<std::uint64_t>(made.raw_);
    if (status != SMELT_OK) return detail::last_trap(status);
    return made;
  }

 private:
  smelt_callback raw_ = {};
  detail::Closure::Use closure_;
};

// A function pointer from a guest. Calling it traps if it is null, out of range or of another type.
template <typename Signature>
class FunctionPointer;

template <typename R, typename... Parameters>
class FunctionPointer<R(Parameters...)> {
 public:
  FunctionPointer() = default;
  FunctionPointer(smelt_guest guest, std::uint64_t pointer) noexcept
      : guest_(guest), pointer_(pointer) {}

  Result<R> operator()(Parameters... arguments) const {
    return smelt_pointer_size(guest_) == 4 ? call<std::uint32_t>(arguments...)
                                           : call<std::uint64_t>(arguments...);
  }

 private:
  template <typename Raw>
  static smelt_value value_of(Raw raw) {
    smelt_value value = {};
    std::memcpy(&value, &raw, sizeof raw);
    return value;
  }

  template <typename Address>
  Result<R> call(Parameters... arguments) const {
    static const std::string signature = detail::signature_of<Address, R, Parameters...>();
    smelt_value values[sizeof...(Parameters) + 1] = {
        value_of(static_cast<typename detail::Passed<Parameters, Address>::Raw>(arguments))...};
    const smelt_status status = smelt_invoke_pointer(guest_, pointer_, signature.c_str(), values);
    if constexpr (std::is_void_v<R>) {
      return result_of(status);
    } else {
      typename detail::Passed<R, Address>::Raw raw;
      std::memcpy(&raw, values, sizeof raw);
      return result_of(status, detail::Passed<R, Address>::from(guest_, raw));
    }
  }

  smelt_guest guest_ = {};
  std::uint64_t pointer_ = 0;
};

}  // namespace smelt

#endif
