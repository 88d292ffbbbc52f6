#pragma once

#include <source_location>
#include <stdexcept>

namespace freshet {

/// A wrong call or config. A program that it reaches prints it and exits with 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bytes that are damaged, foreign, or of a format version that this build does not know.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void invariant_broken(const char* what, const std::source_location& where);

/// Aborts, in every build, unless `holds`. For our own bugs, never for input.
inline void invariant(bool holds, const char* what,
                      const std::source_location& where = std::source_location::current()) {
  if (!holds) [[unlikely]] {
    invariant_broken(what, where);
  }
}

}  // namespace freshet
