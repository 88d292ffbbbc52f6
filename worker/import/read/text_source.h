#pragma once

#include "worker/import/read/line_reader.h"
#include "worker/import/read/source.h"

namespace freshet::importing {

/// One column: each line that is not blank or, for a `document`, the whole file. The file must outlive it.
class TextSource : public RecordSource {
 public:
  TextSource(const InputFile& file, const Options& options)
      : lines_(file, options), whole_(options.format == "document"), skip_(options.skip) {
    names_ = {"text"};
  }

  bool next(Record& record) override {
    if (whole_) {
      record = {.line = 1, .cells = {{Cell::Kind::exact, lines_.rest()}}};
      // XML allows nothing before its declaration.
      record.cells[0].text.erase(0, record.cells[0].text.find_first_not_of(" \t\r\n"));
      return !record.cells[0].text.empty();
    }
    while (const std::optional<Line> line = lines_.next()) {
      if (line->number > skip_ && line->text.find_first_not_of(" \t") != std::string_view::npos) {
        record = {.line = line->number, .cells = {{Cell::Kind::exact, std::string(line->text)}}};
        return true;
      }
    }
    return false;
  }

  std::uint64_t bytes_read() const override { return lines_.bytes_read(); }

 private:
  LineReader lines_;
  bool whole_;
  std::int64_t skip_;
};

}  // namespace freshet::importing
