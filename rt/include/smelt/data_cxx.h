// For C++17 hosts: typed pointers, spans and buffers in a guest's memory, over <smelt/data.h>.
//
// None of them can be dereferenced. They copy values in and out, with a check each time. A type
// must have the same layout in the guest, so use std::uint32_t where that has size_t or long. A
// pointer in the guest's memory is a Pointer<T>.
#ifndef SMELT_DATA_CXX_H
#define SMELT_DATA_CXX_H

#include <smelt/data.h>
#include <smelt/result.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace smelt {

template <typename T>
class Pointer;
template <typename T>
class Span;

namespace detail {

template <typename T>
inline constexpr bool is_pointer = false;
template <typename T>
inline constexpr bool is_pointer<Pointer<T>> = true;

// The types in which a guest's function takes an address.
template <typename Integer>
using IfAddress = std::enable_if_t<std::is_same_v<Integer, std::uint32_t> ||
                                   std::is_same_v<Integer, std::uint64_t>>;

// An address that does not fit stays out of bounds, and does not wrap.
template <typename Integer>
Integer saturate(std::uint64_t address) {
  return static_cast<Integer>(
      std::min<std::uint64_t>(address, std::numeric_limits<Integer>::max()));
}

template <typename T>
std::size_t size_in(smelt_guest guest) {
  static_assert(
      std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_same_v<T, bool>,
      "a guest's bytes cannot be trusted as this type");
  static_assert(is_pointer<T> || has_known_order<T>(),
                "a big-endian host copies a struct member by member, with Pointer::as");
  return is_pointer<T> ? smelt_pointer_size(guest) : sizeof(T);
}

}  // namespace detail

// An address in a guest. It converts to the integer that the guest's functions take.
template <typename T = void>
class Pointer {
 public:
  Pointer() = default;
  Pointer(smelt_guest guest, std::uint64_t address) noexcept : guest_(guest), address_(address) {}

  [[nodiscard]] std::uint64_t address() const noexcept { return address_; }
  explicit operator bool() const noexcept { return address_ != 0; }
  template <typename Integer, typename = detail::IfAddress<Integer>>
  operator Integer() const noexcept {
    return detail::saturate<Integer>(address_);
  }

  // The U that is `offset` bytes further on, such as a struct's member.
  template <typename U>
  [[nodiscard]] Pointer<U> as(std::uint64_t offset = 0) const noexcept {
    return {guest_, address_ == 0 ? 0 : address_ + std::min(offset, UINT64_MAX - address_)};
  }

  // The element `index` of the array that starts here.
  [[nodiscard]] Pointer at(std::uint64_t index) const noexcept {
    return as<T>(span(index).raw().size);
  }

  [[nodiscard]] Span<T> span(std::uint64_t count) const noexcept {
    return Span<T>(smelt_span_of(guest_, address_, count, detail::size_in<T>(guest_)));
  }

  Result<T> read() const { return span(1).read(0); }
  template <typename U = T>
  Result<> write(const U& value) const {
    return span(1).write(0, value);
  }

  // Up to a NUL.
  Result<std::string> string() const {
    static_assert(sizeof(T) == 1);
    smelt_span text;
    const smelt_status status = smelt_span_of_string(guest_, address_, &text);
    if (status != SMELT_OK) return detail::last_trap(status);
    return Span<T>(text).string();
  }

 private:
  smelt_guest guest_ = {};
  std::uint64_t address_ = 0;
};

// Elements in a guest's memory, which it does not own.
template <typename T>
class Span {
 public:
  Span() = default;
  explicit Span(const smelt_span& raw) noexcept : raw_(raw) {}

  [[nodiscard]] const smelt_span& raw() const noexcept { return raw_; }
  [[nodiscard]] Pointer<T> pointer() const noexcept { return {raw_.guest, raw_.address}; }
  [[nodiscard]] std::uint64_t size() const noexcept { return raw_.size / stride(); }
  template <typename Integer, typename = detail::IfAddress<Integer>>
  operator Integer() const noexcept {
    return detail::saturate<Integer>(raw_.address);
  }

  Result<T> read(std::uint64_t index = 0) const {
    if constexpr (detail::is_pointer<T>) {
      std::uint32_t narrow = 0;
      std::uint64_t wide = 0;
      const smelt_status status = stride() == 4 ? smelt_span_read(raw_, index, 1, 4, &narrow)
                                                : smelt_span_read(raw_, index, 1, 8, &wide);
      return result_of(status, T(raw_.guest, narrow | wide));
    } else {
      T value{};
      const smelt_status status = smelt_span_read(raw_, index, 1, stride(), &value);
      return result_of(status, value);
    }
  }

  Result<> write(std::uint64_t index, const T& value) const {
    if constexpr (detail::is_pointer<T>) {
      const std::uint64_t wide = value.address();
      const auto narrow = detail::saturate<std::uint32_t>(wide);
      return result_of(stride() == 4 ? smelt_span_write(raw_, index, 1, 4, &narrow)
                                     : smelt_span_write(raw_, index, 1, 8, &wide));
    } else {
      return result_of(smelt_span_write(raw_, index, 1, stride(), &value));
    }
  }

  // Copies a string's, vector's or array's elements to the start.
  template <typename Elements>
  Result<> assign(const Elements& elements) const {
    static_assert(std::is_same_v<std::decay_t<decltype(*std::data(elements))>, T> &&
                  !detail::is_pointer<T>);
    return result_of(smelt_span_write(raw_, 0, std::size(elements), stride(), std::data(elements)));
  }

  // These copy all of it.
  Result<std::vector<T>> vector() const { return copy<std::vector<T>>(); }
  Result<std::string> string() const { return copy<std::string>(); }

 private:
  [[nodiscard]] std::size_t stride() const noexcept { return detail::size_in<T>(raw_.guest); }

  // The size may be the guest's own claim, so it is checked before anything is allocated for it.
  template <typename Elements>
  Result<Elements> copy() const {
    static_assert(sizeof(typename Elements::value_type) == sizeof(T) && !detail::is_pointer<T>);
    const smelt_status status = smelt_span_check(raw_);
    if (status != SMELT_OK) return detail::last_trap(status);
    Elements elements(static_cast<std::size_t>(size()), typename Elements::value_type{});
    smelt_span_read(raw_, 0, size(), sizeof(T), elements.data());
    return elements;
  }

  smelt_span raw_ = {};
};

// A span that goes back to the guest's `free`. It may outlive its instance.
template <typename T>
class Buffer : public Span<T> {
 public:
  Buffer() = default;
  explicit Buffer(const smelt_buffer& raw) noexcept : Span<T>(raw.span), resets_(raw.resets) {}
  Buffer(Buffer&& other) noexcept : Span<T>(other.release()), resets_(other.resets_) {}
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer taken(std::move(other));
    std::swap<Span<T>>(*this, taken);
    std::swap(resets_, taken.resets_);
    return *this;
  }
  ~Buffer() {
    smelt_buffer buffer = {this->raw(), resets_};
    smelt_buffer_free(&buffer);
  }

  // For memory that the guest is to keep.
  Span<T> release() noexcept { return std::exchange<Span<T>>(*this, {}); }

  // Without `elements` it is filled with zeros.
  static Result<Buffer> create(smelt_guest guest, const T* elements, std::uint64_t count) {
    smelt_buffer buffer;
    const smelt_status status =
        smelt_buffer_create(guest, elements, count, detail::size_in<T>(guest), &buffer);
    if (status != SMELT_OK) return detail::last_trap(status);
    return Buffer(buffer);
  }

 private:
  std::uint64_t resets_ = 0;
};

}  // namespace smelt

#endif
