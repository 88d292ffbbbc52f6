#pragma once

#include <csv.h>

#include "worker/import/read/line_reader.h"
#include "worker/import/read/source.h"

namespace freshet::importing {

struct Dialect {
  char delimiter = ',';
  char quote = '"';  ///< NUL for none
  std::int64_t skipped_lines = 0;
};

/// Splits a file into rows and cells, and knows nothing of headers. The file must outlive it.
class CsvReader {
 public:
  CsvReader(const InputFile& file, const Options& options, const Dialect& dialect);
  ~CsvReader() { csv_free(&parser_); }
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;

  /// The next row that is not empty. One whose quotes are broken has a problem, and its whole text as its only cell.
  bool next(Record& record);
  std::uint64_t bytes_read() const { return lines_.bytes_read(); }

 private:
  bool read_row();
  /// False if a closing quote is followed by more text.
  bool feed(std::string_view text);
  void give_up(std::string problem);
  static void on_cell(void* data, std::size_t size, void* reader);
  static void on_row(int terminator, void* reader);

  LineReader lines_;
  const bool verbatim_;
  const std::string quote_advice_;
  csv_parser parser_{};

  Record* record_ = nullptr;
  std::size_t cells_ = 0;  ///< of `record_`, whose further ones are kept for their memory
  bool row_ended_ = false;
  std::string raw_;
};

/// The number of cells up to the last one that is not empty.
std::size_t extent(const Record& record);

}  // namespace freshet::importing
