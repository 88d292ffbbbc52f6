#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace freshet::importing {

constexpr std::size_t kMaxColumns = 1500;

struct Cell {
  enum class Kind {
    absent,  ///< the row does not mention it
    null,
    bare,    ///< as somebody typed it; empty is null
    quoted,  ///< the same, but its spaces and its emptiness are meant
    string,  ///< quoted, and from JSON, so that it is a string to a JSON column too
    exact,   ///< a number, array or the like, in the one way in which JSON or SQL writes it
  };

  Kind kind = Kind::absent;
  std::string text = {};
};

struct Record {
  std::int64_t line = 0;    ///< where it starts
  std::vector<Cell> cells;  ///< by the source's names; it may end early
  std::string problem;      ///< why it cannot be read, if so
};

/// Rows with named cells.
class RecordSource {
 public:
  virtual ~RecordSource() = default;

  /// Replaces `record` with the next one, unless there is none.
  virtual bool next(Record& record) = 0;
  /// Empty for an unnamed column. Without a header, `next` adds the names that it meets.
  const std::vector<std::string>& names() const { return names_; }
  virtual bool has_header() const { return true; }
  virtual std::uint64_t bytes_read() const { return 0; }

 protected:
  std::vector<std::string> names_;
};

}  // namespace freshet::importing
