#pragma once

#include "worker/import/read/column_matcher.h"
#include "worker/import/read/csv_reader.h"

namespace freshet::importing {

/// The first two columns of a file of bad rows.
constexpr std::string_view kLineHeader = "freshet_line";
constexpr std::string_view kErrorHeader = "freshet_error";

/// How a delimited file is laid out, judged by its first rows.
struct CsvLayout {
  Dialect dialect;
  Record header;                ///< of line 0 if the names are the option `columns`
  std::int64_t rows_above = 0;  ///< titles and the like
  std::size_t usual_cells = 0;  ///< in a row, with those that trailing separators make
  bool last_column_has_gaps = false;
  bool holds_bad_rows = false;  ///< an earlier import set them aside
};

/// Finds the delimiter and the header: by the names of the table's columns, or without a `matcher`, by the rows' shape.
CsvLayout find_layout(const InputFile& file, const Options& options, const ColumnMatcher* matcher);

}  // namespace freshet::importing
