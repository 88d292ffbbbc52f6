#pragma once

#include <optional>
#include <string>

#include "common/pg/catalogue.h"
#include "worker/import/read/source.h"
#include "worker/import/values/number_reader.h"
#include "worker/import/values/spreadsheet_marks.h"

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
  /// What was stored, but may not be what was meant.
  std::vector<std::string> notes() const;

 private:
  enum class Type { text, integer, decimal, floating, date, local_time, instant, boolean, json, other };

  static Type type_of(const pg::TableColumn& column);
  std::string read_array(std::string_view text, std::size_t column);
  std::string read_scalar(std::string_view text, bool exact, std::size_t column);
  std::string read_moment(std::string_view text, Type type);

  const pg::Table& table_;
  const Options& options_;
  std::vector<Type> types_;  ///< by column; of an array, its elements'
  NumberReader numbers_;
  SpreadsheetMarks marks_;
  std::map<std::size_t, std::string> unsplit_;  ///< by column: a list that may have another separator
  std::string scratch_;
  bool met_local_time_ = false;
};

}  // namespace freshet::importing
