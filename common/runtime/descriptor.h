#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace freshet {

/// Owns a file descriptor.
class Descriptor {
 public:
  /// Takes the result of the call that makes one, and throws `std::system_error` if that failed.
  Descriptor(int result, const char* failure) : number_(result) {
    if (result < 0) {
      throw std::system_error(errno, std::generic_category(), failure);
    }
  }
  ~Descriptor() { ::close(number_); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return number_; }

 private:
  int number_;
};

}  // namespace freshet
