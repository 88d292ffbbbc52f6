#include "worker/import/read/csv_reader.h"

#include "worker/import/read/import_error.h"

namespace freshet::importing {
namespace {

constexpr unsigned char kLenient = CSV_REPALL_NL;
constexpr unsigned char kStrict = CSV_REPALL_NL | CSV_STRICT;

}  // namespace

CsvReader::CsvReader(const InputFile& file, const Options& options, const Dialect& dialect)
    : lines_(file, options),
      verbatim_(options.verbatim),
      quote_advice_("; double each quote within a quoted value, or if quotes are plain text here, use " +
                    options.spelled("quote", "none")) {
  for (std::int64_t skipped = 0; skipped < dialect.skipped_lines && lines_.next();) {
    ++skipped;
  }
  csv_init(&parser_, kStrict);
  csv_set_delim(&parser_, dialect.delimiter);
  csv_set_quote(&parser_, dialect.quote);
  csv_set_blk_size(&parser_, 65536);
  if (verbatim_) {
    csv_set_space_func(&parser_, [](unsigned char) { return 0; });
  } else if (dialect.delimiter == '\t') {
    csv_set_space_func(&parser_, [](unsigned char c) { return static_cast<int>(c == ' '); });
  }
}

bool CsvReader::next(Record& record) {
  record_ = &record;
  while (read_row()) {
    record.cells.resize(cells_);
    if (extent(record) > 0) {
      return true;
    }
  }
  return false;
}

bool CsvReader::read_row() {
  record_->problem.clear();
  cells_ = 0;
  row_ended_ = false;
  raw_.clear();
  for (bool first = true; !row_ended_; first = false) {
    const std::optional<Line> line = lines_.next();
    if (!line) {
      if (!first) {
        give_up("a quote is never closed");
      }
      return !first;
    }
    record_->line = first ? line->number : record_->line;
    raw_.append(first ? "" : "\n").append(line->text);
    if (raw_.size() > kMaxRowBytes) {
      throw LineError(record_->line, "the row is over 16 MB; is a quote never closed?");
    }
    if (!feed(line->text)) {
      give_up("text follows a closing quote" + (first ? "" : " on line " + std::to_string(line->number)));
      break;
    }
    const bool keep_ending = verbatim_ && !line->ending.empty();
    for (const char c : keep_ending ? line->ending : "\n") {
      if (!row_ended_) {
        feed({&c, 1});
      }
    }
  }
  return true;
}

bool CsvReader::feed(std::string_view text) {
  while (true) {
    text.remove_prefix(csv_parse(&parser_, text.data(), text.size(), on_cell, on_row, this));
    if (text.empty() || parser_.quoted != 0) {
      return text.empty();
    }
    // A quote within an unquoted value, as in 5" disk, can only be text.
    csv_set_opts(&parser_, kLenient);
    text.remove_prefix(csv_parse(&parser_, text.data(), 1, on_cell, on_row, this));
    csv_set_opts(&parser_, kStrict);
  }
}

void CsvReader::give_up(std::string problem) {
  csv_fini(&parser_, nullptr, nullptr, nullptr);
  record_->problem = std::move(problem) + quote_advice_;
  record_->cells = {{Cell::Kind::quoted, raw_}};
  cells_ = 1;
}

void CsvReader::on_cell(void* data, std::size_t size, void* reader) {
  auto& self = *static_cast<CsvReader*>(reader);
  std::vector<Cell>& cells = self.record_->cells;
  // Spreadsheets pad rows with empty cells, up to their own limit.
  if (self.cells_ >= kMaxColumns && (size == 0 || self.cells_ > kMaxColumns)) {
    return;
  }
  Cell& cell = self.cells_ < cells.size() ? cells[self.cells_] : cells.emplace_back();
  ++self.cells_;
  cell.kind = self.parser_.quoted != 0 ? Cell::Kind::quoted : Cell::Kind::bare;
  cell.text.assign(static_cast<const char*>(data), size);
}

void CsvReader::on_row(int /*terminator*/, void* reader) {
  static_cast<CsvReader*>(reader)->row_ended_ = true;
}

std::size_t extent(const Record& record) {
  std::size_t count = record.cells.size();
  while (count > 0 && record.cells[count - 1].text.empty()) {
    --count;
  }
  return count;
}

}  // namespace freshet::importing
