#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>

namespace freshet::importing {

/// A value that its column cannot take. It spoils one row.
class BadValue : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A value that can be read in two ways. It ends the import, as one option settles it for the whole file.
class AmbiguousValue : public BadValue {
 public:
  using BadValue::BadValue;
};

/// What ends an import at a line of its file. Line 0 is unknown.
class LineError : public std::runtime_error {
 public:
  LineError(std::int64_t line, const std::string& problem)
      : std::runtime_error(line == 0 ? problem : "line " + std::to_string(line) + ": " + problem) {}
};

/// Takes note of a bad row, or throws to end the import.
using Reject = std::function<void(std::int64_t line, const std::string& problem)>;

}  // namespace freshet::importing
