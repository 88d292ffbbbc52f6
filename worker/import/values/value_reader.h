#pragma once

#include <optional>
#include <string>

#include "common/pg/catalogue.h"
#include "worker/import/read/source.h"
#include "worker/import/values/number_reader.h"

namespace freshet::importing {

/// A cell's text, without stray spaces and with composed accents unless `verbatim`; nothing if it stands for null. It
/// points into the cell or into `scratch`.
std::optional<std::string_view> text_of(const Cell& cell, const Options& options, std::string& scratch);

/// Turns cells into text that PostgreSQL cannot misread. The table and the options must outlive it.
class ValueReader {
 public:
  ValueReader(const pg::Table& table, const Options& options, bool semicolons);

  /// Nothing for null. Valid until the next call, and while the cell lives. Throws `BadValue`.
  std::optional<std::string_view> read(const Cell& cell, std::size_t column);
  /// Whether the time zone has decided a value.
  bool met_local_time() const { return met_local_time_; }

 private:
  enum class Type { text, integer, decimal, floating, date, local_time, instant, array, json, other };

  static Type type_of(const pg::TableColumn& column);
  std::string read_number(std::string_view text, bool exact, std::size_t column);
  std::string read_moment(std::string_view text, Type type);

  const pg::Table& table_;
  const Options& options_;
  std::vector<Type> types_;
  NumberReader numbers_;
  std::string scratch_;
  bool met_local_time_ = false;
};

}  // namespace freshet::importing
