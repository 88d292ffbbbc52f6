#pragma once

#include "worker/import/read/csv_layout.h"

namespace freshet::importing {

/// The rows below a delimited file's header. The file and the options must outlive it.
class CsvSource : public RecordSource {
 public:
  CsvSource(const InputFile& file, const Options& options, CsvLayout layout);

  bool next(Record& record) override;
  std::uint64_t bytes_read() const override { return reader_.bytes_read(); }

 private:
  bool repeats_header(const Record& record) const;
  std::string check_length(const Record& record) const;

  const Options& options_;
  const CsvLayout layout_;
  CsvReader reader_;
  bool quotes_everything_;  ///< so `""` is its only way to write a null
};

}  // namespace freshet::importing
