#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

struct pg_result;

namespace freshet::pg {

/// What the server or libpq reported.
class Error : public std::runtime_error {
 public:
  Error(const std::string& message, std::string sqlstate, bool connection_lost, std::string context = {})
      : std::runtime_error(message),
        sqlstate_(std::move(sqlstate)),
        context_(std::move(context)),
        connection_lost_(connection_lost) {}

  /// Empty if the server did not answer.
  const std::string& sqlstate() const { return sqlstate_; }
  /// The server's CONTEXT, such as the line of a COPY.
  const std::string& context() const { return context_; }
  /// The connection is of no further use. A transaction that was committing may have committed.
  bool connection_lost() const { return connection_lost_; }

 private:
  std::string sqlstate_;
  std::string context_;
  bool connection_lost_;
};

/// The first error of a pipeline, after which the server skipped the further statements.
struct PipelineError : Error {
  PipelineError(const Error& error, std::size_t place) : Error(error), statement(place) {}

  std::size_t statement;  ///< from 0
};

/// A row of a `Result`, valid as long as that is. The typed getters read the format that the query asked for.
class Row {
 public:
  Row(const pg_result* result, int index) : result_(result), index_(index) {}

  bool is_null(int column) const;
  /// The value as it came; empty for null. Ask for `Format::binary` to get a `bytea` unescaped.
  std::string_view view(int column) const;
  std::string text(int column) const { return std::string(view(column)); }
  /// Any integer type; 0 for null.
  std::int64_t integer(int column) const;
  /// `float8`; as text, any number.
  double real(int column) const;
  bool boolean(int column) const;

  // A row is its own iterator.
  const Row& operator*() const { return *this; }
  void operator++() { ++index_; }
  bool operator==(const Row&) const = default;

 private:
  const pg_result* result_;
  int index_;
};

class Result {
 public:
  Result() = default;
  /// Takes ownership.
  explicit Result(pg_result* result) : result_(result) {}

  int size() const;
  bool empty() const { return size() == 0; }
  Row operator[](int row) const { return {result_.get(), row}; }
  Row begin() const { return (*this)[0]; }
  Row end() const { return (*this)[size()]; }

  int columns() const;
  std::string_view column_name(int column) const;
  /// The type's oid.
  std::uint32_t column_type(int column) const;
  /// Rows that the statement inserted, updated, deleted or copied.
  std::int64_t affected() const;

  pg_result* native() const { return result_.get(); }

 private:
  struct Clear {
    void operator()(pg_result* result) const;
  };
  std::unique_ptr<pg_result, Clear> result_;
};

}  // namespace freshet::pg
