#pragma once

#include "worker/import/load/copy_writer.h"
#include "worker/import/read/column_matcher.h"
#include "worker/import/read/import_error.h"
#include "worker/import/values/value_reader.h"

namespace freshet::importing {

/// The temporary table `freshet_stage`, which holds a source's rows in the types of the target's columns:
///
///   position    counts the rows from 0
///   line
///   given       a 1 or 0 for each of `columns()`: whether the row sets it; it may end early
///   freshet_cN  the value for the target's column N
///
/// All that it is given must outlive it, and the connection must be in a transaction.
class Stage {
 public:
  struct Column {
    std::size_t target = 0;
    bool always_given = true;

    std::string name() const { return "freshet_c" + std::to_string(target); }
  };

  Stage(pg::Connection& primary, const ColumnMatcher& matcher, const Options& options, ValueReader& values,
        Reject reject);

  /// Takes in the names that the source has learnt since the last call.
  void learn_names(const RecordSource& source);
  void add(const Record& record);
  /// Returns the number of rows in the table.
  std::int64_t finish();

  /// Those of the target's columns that the source has.
  const std::vector<Column>& columns() const { return columns_; }
  std::int64_t positions() const { return positions_; }
  /// Those whose key is to be generated.
  std::int64_t keyless_rows() const { return keyless_rows_; }
  /// The source's names that match no column.
  const std::vector<std::string>& ignored() const { return ignored_; }

 private:
  void gather_cells(const Record& record);
  void write_row(std::int64_t line);
  std::optional<std::string_view> read_cell(std::size_t index, std::int64_t line);
  std::string explain(const pg::Error& error) const;

  const ColumnMatcher& matcher_;
  const Options& options_;
  ValueReader& values_;
  Reject reject_;
  CopyWriter writer_;

  std::vector<Column> columns_;
  std::vector<std::optional<std::size_t>> indexes_;  ///< in `columns_`, by the source's names
  std::vector<std::string> headers_;                 ///< by `columns_`
  std::vector<const Cell*> cells_;                   ///< of the present row, by `columns_`
  std::vector<std::string> ignored_;
  std::int64_t positions_ = 0;
  std::int64_t keyless_rows_ = 0;
};

}  // namespace freshet::importing
