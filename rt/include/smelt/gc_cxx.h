// For C++17 hosts: handles that free themselves, with typed fields, over <smelt/gc.h>.
#ifndef SMELT_GC_CXX_H
#define SMELT_GC_CXX_H

#include <smelt/gc.h>
#include <smelt/result.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>

namespace smelt {

class Reference {
 public:
  Reference() = default;  // holds null

  static Result<Reference> of(smelt_guest guest, void* reference) {
    smelt_handle* made = nullptr;
    if (const smelt_status status = smelt_handle_create(guest, reference, &made);
        status != SMELT_OK)
      return detail::last_trap(status);
    Reference handle;
    handle.guest_ = guest;
    handle.handle_.reset(made);
    return handle;
  }

  // For a call into the guest.
  [[nodiscard]] void* get() const { return smelt_handle_reference(handle_.get()); }

  // The number of its fields or elements.
  [[nodiscard]] std::uint32_t size() const { return smelt_handle_length(handle_.get()); }

  // T is an integer of 32 or 64 bits, float, double, or Reference for an anyref or externref.
  template <typename T>
  [[nodiscard]] Result<T> read(std::uint32_t index) const {
    smelt_value value;
    const smelt_status status = smelt_handle_read(handle_.get(), index, letter<T>(index), &value);
    if (status != SMELT_OK) return detail::last_trap(status);
    if constexpr (std::is_same_v<T, Reference>) {
      return of(guest_, value.ref);
    } else {
      T number;
      std::memcpy(&number, &value, sizeof number);
      return number;
    }
  }

  template <typename T>
  Result<> write(std::uint32_t index, const T& given) const {
    smelt_value value;
    if constexpr (std::is_same_v<T, Reference>) {
      value.ref = given.get();
    } else {
      std::memcpy(&value, &given, sizeof given);
    }
    return result_of(smelt_handle_write(handle_.get(), index, letter<T>(index), &value));
  }

 private:
  template <typename T>
  [[nodiscard]] char letter(std::uint32_t index) const {
    if constexpr (std::is_same_v<T, Reference>) {
      const char* type = smelt_handle_type(handle_.get(), index);
      return type != nullptr && std::strpbrk(type, "xX") == type + (*type == '!') ? 'x' : 'a';
    } else {
      static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8));
      return (std::is_integral_v<T> ? "iI" : "fF")[sizeof(T) / 8];
    }
  }

  struct Destroy {
    void operator()(smelt_handle* handle) const { smelt_handle_destroy(handle); }
  };

  smelt_guest guest_ = {};
  std::unique_ptr<smelt_handle, Destroy> handle_;
};

}  // namespace smelt

#endif
