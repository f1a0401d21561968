// For C++17 hosts: a WASI context that frees itself.
#ifndef SMELT_WASI_CXX_H
#define SMELT_WASI_CXX_H

#include <smelt/result.h>
#include <smelt/wasi.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace smelt {

// Converts to smelt_wasi*, for a module's imports and the functions in <smelt/wasi.h>. It must
// outlive its instance.
class Wasi {
 public:
  using Writer = std::function<void(std::string_view bytes)>;

  Wasi() {
    if (!context_) Result<>(Trap(SMELT_ERROR_RESOURCES)).value();
  }

  operator smelt_wasi*() const noexcept { return context_.get(); }

  // All that the guest can read from standard input.
  void set_input(std::string bytes) {
    streams_->input = std::move(bytes);
    streams_->consumed = 0;
    smelt_wasi_set_stream_callback(*this, 0, read, streams_.get());
  }

  // If `writer` throws, the guest sees an I/O error.
  void on_output(Writer writer) { connect(1, streams_->output = std::move(writer)); }
  void on_error_output(Writer writer) { connect(2, streams_->errors = std::move(writer)); }

  // Once a call has ended with SMELT_EXITED.
  [[nodiscard]] std::uint32_t exit_code() const noexcept { return smelt_wasi_exit_code(*this); }

 private:
  struct Streams {
    std::string input;
    std::size_t consumed = 0;
    Writer output;
    Writer errors;
  };

  void connect(std::uint32_t guest_fd, Writer& writer) const {
    smelt_wasi_set_stream_callback(*this, guest_fd, write, &writer);
  }

  static std::ptrdiff_t read(void* user, void* bytes, std::size_t size) noexcept {
    Streams& streams = *static_cast<Streams*>(user);
    const std::size_t count = streams.input.copy(static_cast<char*>(bytes), size, streams.consumed);
    streams.consumed += count;
    return static_cast<std::ptrdiff_t>(count);
  }

  static std::ptrdiff_t write(void* writer, void* bytes, std::size_t size) noexcept {
#ifdef __cpp_exceptions
    try {
#endif
      (*static_cast<Writer*>(writer))({static_cast<const char*>(bytes), size});
#ifdef __cpp_exceptions
    } catch (...) {
      return -EIO;
    }
#endif
    return static_cast<std::ptrdiff_t>(size);
  }

  std::unique_ptr<Streams> streams_ = std::make_unique<Streams>();
  std::unique_ptr<smelt_wasi, void (*)(smelt_wasi*)> context_{smelt_wasi_create(),
                                                              smelt_wasi_destroy};
};

}  // namespace smelt

#endif
