#pragma once

#include "worker/import/load/copy_writer.h"
#include "worker/import/read/import_error.h"
#include "worker/import/read/import_options.h"
#include "worker/import/read/source.h"

namespace freshet::importing {

/// The temporary table `input`, which the user's SQL reads. The connection and the options must outlive it.
class InputTable {
 public:
  InputTable(pg::Connection& primary, const RecordSource& source, const Options& options, Reject reject);

  void add(const Record& record);
  /// Returns the number of rows in the table.
  std::int64_t finish();
  /// For an error in the user's SQL.
  const std::string& column_list() const { return column_list_; }

 private:
  pg::Connection& primary_;
  const Options& options_;
  Reject reject_;
  CopyWriter writer_;
  std::string column_list_ = "_line";
  std::string scratch_;
};

/// The result of the user's query, through a cursor. Its column `_line`, if any, gives the records' lines.
class QuerySource : public RecordSource {
 public:
  QuerySource(pg::Connection& primary, const std::string& query);

  bool next(Record& record) override;
  bool has_lines() const { return line_column_ >= 0; }

 private:
  void fetch();

  pg::Connection& primary_;
  pg::Result page_;
  int next_row_ = 0;
  int line_column_ = -1;
  std::vector<Cell::Kind> kinds_;
};

}  // namespace freshet::importing
