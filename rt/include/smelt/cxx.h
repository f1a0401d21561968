// For C++17 hosts: guest memory, host functions, and the bases of the classes that a module's
// generated header defines.
#ifndef SMELT_CXX_H
#define SMELT_CXX_H

#include <smelt/callback_cxx.h>
#include <smelt/data_cxx.h>
#include <smelt/result.h>
#include <smelt/rt.h>
#include <smelt/snapshot.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace smelt {

// Checked access to a guest's memory, which it does not own. What is out of bounds gives
// SMELT_TRAP_MEMORY_BOUNDS and has no effect.
class Memory {
 public:
  Memory(smelt_memory* memory) noexcept : memory_(memory) {}
  operator smelt_memory*() const noexcept { return memory_; }

  [[nodiscard]] std::uint64_t size() const noexcept { return smelt_memory_size(memory_); }

  template <typename T>
  Result<T> read(std::uint64_t address) const {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
    static_assert(detail::has_known_order<T>(),
                  "a big-endian host reads a struct member by member");
    T value;
    if (!smelt_memory_read(memory_, address, &value, sizeof value)) return out_of_bounds();
    smelt_reorder(&value, 1, sizeof value);
    return value;
  }

  template <typename T>
  Result<> write(std::uint64_t address, const T& value) const {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
    static_assert(detail::has_known_order<T>(),
                  "a big-endian host writes a struct member by member");
    if constexpr (SMELT_BIG_ENDIAN) {
      T ordered = value;
      smelt_reorder(&ordered, 1, sizeof ordered);
      return write_bytes(address, {reinterpret_cast<const char*>(&ordered), sizeof ordered});
    }
    return write_bytes(address, {reinterpret_cast<const char*>(&value), sizeof value});
  }

  // These two copy, so the guest cannot change what they return.
  Result<std::string> read_bytes(std::uint64_t address, std::uint64_t length) const {
    const std::uint8_t* bytes = smelt_memory_span(memory_, address, length);
    if (bytes == nullptr) return out_of_bounds();
    return std::string(reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(length));
  }

  // Up to a NUL.
  Result<std::string> read_string(std::uint64_t address) const {
    std::size_t length = 0;
    const char* text = smelt_memory_string(memory_, address, &length);
    if (text == nullptr) return out_of_bounds();
    return std::string(text, length);
  }

  Result<> write_bytes(std::uint64_t address, std::string_view bytes) const {
    if (!smelt_memory_write(memory_, address, bytes.data(), bytes.size())) return out_of_bounds();
    return {};
  }

 private:
  static Trap out_of_bounds() { return Trap(SMELT_TRAP_MEMORY_BOUNDS); }

  smelt_memory* memory_;
};

// A host function. It takes a copyable callable with exactly these parameter types that returns R
// or Result<R>: a conversion could hide a mistaken type.
template <typename Signature>
class Function;

template <typename R, typename... Parameters>
class Function<R(Parameters...)> {
  using Checked = std::function<Result<R>(Parameters...)>;

 public:
  Function() = default;

  template <typename F, typename = std::enable_if_t<!std::is_same_v<F, Function>>>
  Function(F callable) {
    using Given = decltype(std::function{callable});
    constexpr bool is_plain = std::is_same_v<Given, std::function<R(Parameters...)>>;
    static_assert(is_plain || std::is_same_v<Given, Checked>,
                  "this host function does not have the import's type");
    if constexpr (is_plain && std::is_void_v<R>) {
      Given given = std::move(callable);
      if (!given) return;
      callable_ = [given = std::move(given)](Parameters... arguments) {
        given(arguments...);
        return Result<>();
      };
    } else {
      callable_ = std::move(callable);
    }
  }

  explicit operator bool() const noexcept { return static_cast<bool>(callable_); }

  // For a guest to call.
  R operator()(Parameters... arguments) const {
    return detail::call_for_guest<R>([&] { return callable_(arguments...); });
  }

 private:
  Checked callable_;
};

// Owns a smelt_snapshot. Copies share it.
class Snapshot {
 public:
  Snapshot() = default;
  explicit Snapshot(smelt_snapshot* raw) : raw_(raw, smelt_snapshot_destroy) {}

  [[nodiscard]] const smelt_snapshot* get() const noexcept { return raw_.get(); }

 private:
  std::shared_ptr<const smelt_snapshot> raw_;
};

// `Raw` is a module's NAME_instance.
template <typename Raw>
class Handle {
 public:
  Handle() = default;
  explicit Handle(Raw* instance) noexcept : instance_(instance) {}

  // For the C API.
  [[nodiscard]] Raw* get() const noexcept { return instance_; }
  [[nodiscard]] smelt_instance* generic() const noexcept {
    return reinterpret_cast<smelt_instance*>(instance_);
  }
  [[nodiscard]] smelt_guest guest() const noexcept { return smelt_guest_of(generic()); }

  // ---- Data: see <smelt/data_cxx.h> ----

  template <typename T>
  [[nodiscard]] Pointer<T> pointer(std::uint64_t address) const noexcept {
    return {guest(), address};
  }

  // `count` zeros. One of them serves as an out-parameter.
  template <typename T>
  Result<Buffer<T>> buffer(std::uint64_t count = 1) const {
    return Buffer<T>::create(guest(), nullptr, count);
  }

  // A copy of a string's, vector's or array's elements.
  template <typename Elements>
  auto copy(const Elements& elements) const {
    using T = std::decay_t<decltype(*std::data(elements))>;
    static_assert(!detail::is_pointer<T>, "write pointers one at a time");
    return Buffer<T>::create(guest(), std::data(elements), std::size(elements));
  }

  // A copy with a NUL after it.
  Result<Buffer<char>> string(const std::string& text) const {
    return Buffer<char>::create(guest(), text.c_str(), text.size() + 1);
  }

  // Takes over what the guest has allocated for its caller.
  template <typename T>
  [[nodiscard]] Buffer<T> adopt(std::uint64_t address, std::uint64_t count) const noexcept {
    return Buffer<T>(smelt_buffer_adopt(pointer<T>(address).span(count).raw()));
  }

  // ---- Function pointers: see <smelt/callback_cxx.h> ----

  template <typename F>
  Result<Callback> callback(F callable) const {
    return Callback::create(guest(), std::move(callable));
  }

  template <typename Signature>
  [[nodiscard]] FunctionPointer<Signature> function(std::uint64_t address) const noexcept {
    return {guest(), address};
  }

  // ---- Snapshots: see <smelt/snapshot.h> ----

  Result<Snapshot> snapshot() const {
    smelt_snapshot* made = nullptr;
    const smelt_status status = smelt_snapshot_create(guest(), &made);
    return result_of(status, Snapshot(made));
  }

  Result<> restore(const Snapshot& saved) const {
    return result_of(smelt_snapshot_restore(saved.get(), guest()));
  }

 private:
  Raw* instance_ = nullptr;
};

// See smelt_instance_interrupt.
template <typename Raw>
class InterruptibleHandle : public Handle<Raw> {
 public:
  using Handle<Raw>::Handle;

  void interrupt() const noexcept { smelt_instance_interrupt(this->generic()); }
  void resume() const noexcept { smelt_instance_resume(this->generic()); }
};

// Can be moved but not copied. One that was made by default, or moved from, holds no instance.
template <typename Derived, typename Exports, typename Imports>
class Instance : public Exports {
 public:
  Instance() = default;
  Instance(Instance&& other) noexcept { *this = std::move(other); }
  Instance& operator=(Instance&& other) noexcept {
    state_ = std::move(other.state_);
    Exports::operator=(std::exchange<Exports>(other, {}));
    return *this;
  }
  ~Instance() = default;

  // Makes an instance, and runs its start function and its export `_initialize`. `total_bytes`, if
  // it is not zero, caps its memories and tables together.
  static Result<Derived> create(Imports imports = {}, const smelt_limits& limits = {},
                                std::uint64_t total_bytes = 0) {
    Result<Derived> made = allocate(std::move(imports), limits, total_bytes);
    return made ? unless_failed(made->start(), std::move(*made)) : std::move(made);
  }

  // The same with a snapshot's state in place of starting.
  static Result<Derived> create_from(const Snapshot& saved, Imports imports = {},
                                     const smelt_limits& limits = {},
                                     std::uint64_t total_bytes = 0) {
    Result<Derived> made = allocate(std::move(imports), limits, total_bytes);
    return made ? unless_failed(made->restore(saved), std::move(*made)) : std::move(made);
  }

  // `create` in two steps. The first runs no guest code.
  static Result<Derived> allocate(Imports imports = {}, const smelt_limits& limits = {},
                                  std::uint64_t total_bytes = 0) {
    Derived made;
    made.state_ = std::make_unique<State>(std::move(imports));
    smelt_status status = Derived::link(*made.state_, limits);
    made.Exports::operator=(Exports(made.state_->instance));
    if (status == SMELT_OK && total_bytes != 0)
      status = smelt_instance_limit(made.generic(), total_bytes);
    if (status != SMELT_OK) return detail::last_trap(status);
    return made;
  }

  Result<> start() const { return result_of(smelt_instance_start(this->generic())); }

 protected:
  // The context of the host functions, which stays in place when its owner moves.
  struct State {
    explicit State(Imports given) : imports(std::move(given)) {}
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() { smelt_instance_destroy(Exports(instance).generic()); }

    template <auto Member, typename R, typename... Parameters>
    void bind(R (*&code)(void*, Parameters...)) const {
      if (!(imports.*Member)) return;
      code = [](void* context, Parameters... arguments) {
        const State& state = *static_cast<State*>(context);
        return (state.imports.*Member)(Exports(state.instance), arguments...);
      };
    }

    // Fills in what every NAME_imports has.
    template <typename Given>
    Given& complete(Given& given) {
      given.context = given.resolver = this;
      given.wasi = imports.wasi;
      if (!imports.resolve) return given;
      given.resolve = [](void* state, const smelt_import* import) noexcept {
        return static_cast<State*>(state)->imports.resolve(*import);
      };
      return given;
    }

    Imports imports;
    decltype(Exports().get()) instance = nullptr;
  };

 private:
  static Result<Derived> unless_failed(const Result<>& started, Derived&& made) {
    if (started) return std::move(made);
    smelt_instance_abandon(Exports(std::exchange(made.state_->instance, nullptr)).generic());
    return started.trap();
  }

  std::unique_ptr<State> state_;
};

}  // namespace smelt

#endif
