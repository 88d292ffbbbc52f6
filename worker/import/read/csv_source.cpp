#include "worker/import/read/csv_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "worker/import/read/bad_rows.h"

namespace freshet::importing {

CsvSource::CsvSource(const InputFile& file, const Options& options, CsvLayout layout)
    : options_(options), layout_(std::move(layout)), reader_(file, options, layout_.dialect) {
  const auto header = std::span(layout_.header.cells).first(extent(layout_.header));
  quotes_everything_ = std::ranges::all_of(header, [](const Cell& cell) { return cell.kind == Cell::Kind::quoted; });
  for (const Cell& cell : header.subspan(layout_.holds_bad_rows ? 2 : 0)) {
    names_.emplace_back(layout_.holds_bad_rows ? without_formula_guard(cell.text) : cell.text);
  }
}

bool CsvSource::next(Record& record) {
  do {
    if (!reader_.next(record)) {
      return false;
    }
  } while (record.line <= layout_.header.line || repeats_header(record));

  if (!record.problem.empty()) {
    // Behind the columns, its text cannot be mistaken for a value when the bad rows are imported again.
    record.cells.insert(record.cells.begin(), names_.size(), Cell());
    return true;
  }
  record.problem = check_length(record);
  record.cells.resize(std::max(extent(record), extent(layout_.header)), {Cell::Kind::bare});
  if (layout_.holds_bad_rows) {
    record.cells.erase(record.cells.begin(), record.cells.begin() + 2);
  }
  for (Cell& cell : record.cells) {
    if (layout_.holds_bad_rows) {
      cell.text = without_formula_guard(cell.text);
    }
    if (quotes_everything_ && cell.text.empty()) {
      cell.kind = Cell::Kind::bare;
    }
  }
  return true;
}

bool CsvSource::repeats_header(const Record& record) const {
  const std::size_t width = extent(layout_.header);
  return extent(record) == width &&
         std::ranges::equal(std::span(record.cells).first(width), std::span(layout_.header.cells).first(width), {},
                            &Cell::text, &Cell::text);
}

std::string CsvSource::check_length(const Record& record) const {
  const std::size_t width = extent(layout_.header);
  if (extent(record) > width) {
    return fmt::format(R"(the header has {} columns, but "{:.40}" stands in column {}; quote values that hold a "{}")",
                       width, record.cells[extent(record) - 1].text, extent(record), layout_.dialect.delimiter);
  }
  // Where the last column may be empty, one separator too many may have shifted the values before it.
  const bool shifted = record.cells.size() > layout_.usual_cells && layout_.last_column_has_gaps;
  if (!options_.ragged && (record.cells.size() < width || shifted)) {
    return fmt::format("the header has {} columns, but the row has {}; if that is meant, use {}", width,
                       record.cells.size(), options_.spelled("ragged"));
  }
  return {};
}

}  // namespace freshet::importing
