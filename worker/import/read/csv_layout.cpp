#include "worker/import/read/csv_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "worker/import/read/import_error.h"

namespace freshet::importing {
namespace {

constexpr std::size_t kSampleRows = 100;
constexpr std::size_t kSampleBytes = 4 << 20;

/// The file as one delimiter would split it.
struct Guess {
  Dialect dialect;
  std::vector<Record> rows;
  std::size_t header = 0;
  std::pair<std::size_t, std::size_t> merit = {};  ///< none if it has no header
};

std::vector<Record> sample(const InputFile& file, const Options& options, const Dialect& dialect) {
  CsvReader reader(file, options, dialect);
  std::vector<Record> rows;
  for (Record row;
       rows.size() < kSampleRows && (rows.size() < 2 || reader.bytes_read() < kSampleBytes) && reader.next(row);) {
    rows.push_back(row);
  }
  return rows;
}

/// The commonest measure from 2 up, and of equally common ones the largest; else 1.
template <typename Measure>
std::size_t commonest(std::span<const Record> rows, Measure measure) {
  std::map<std::size_t, std::size_t> counts;
  for (const Record& row : rows) {
    ++counts[measure(row)];
  }
  std::pair<std::size_t, std::size_t> best = {0, 1};
  for (const auto& [value, count] : counts) {
    best = value < 2 ? best : std::max(best, std::pair(count, value));
  }
  return best.second;
}

std::size_t cell_count(const Record& row) {
  return row.cells.size();
}

/// The header is the first row that names the key and one more column, or failing that, the key. Were it the row with
/// the most names, a second header further down could hide the rows above it.
void judge_by_names(Guess& guess, std::size_t header_rows, const ColumnMatcher& matcher) {
  for (std::size_t i = 0; i < header_rows && guess.merit.first < 2; ++i) {
    std::set<std::size_t> named;
    for (const Cell& cell : guess.rows[i].cells) {
      if (const std::optional<std::size_t> column = matcher.find(cell.text)) {
        named.insert(*column);
      }
    }
    const bool has_key =
        std::ranges::all_of(matcher.required_key(), [&](std::size_t column) { return named.contains(column); });
    if (has_key && named.size() > guess.merit.first) {
      guess.header = i;
      guess.merit = {named.size(), 0};
    }
  }
}

/// The header is the first row that is as wide as most, and mostly filled.
void judge_by_shape(Guess& guess, std::size_t header_rows) {
  const std::span<const Record> rows = guess.rows;
  const std::size_t width = commonest(rows, extent);
  for (std::size_t i = 0; i < header_rows; ++i) {
    const std::size_t filled = std::ranges::count_if(rows[i].cells, [](const Cell& c) { return !c.text.empty(); });
    if (header_rows == 1 || (extent(rows[i]) >= width && filled * 2 > width)) {
      const std::size_t usual = commonest(rows.subspan(i), cell_count);
      const auto is_regular = [&](const Record& row) { return row.cells.size() == usual || extent(row) == width; };
      guess.header = i;
      guess.merit = {width < 2 ? 1 : 1 + std::ranges::count_if(rows.subspan(i), is_regular), width};
      return;
    }
  }
}

Guess judge(const InputFile& file, const Options& options, const ColumnMatcher* matcher, char delimiter) {
  const char quote = options.quote.empty() ? '"' : options.quote == "none" ? '\0' : options.quote[0];
  Guess guess{.dialect = {delimiter, quote, std::max<std::int64_t>(options.skip, 0)}};
  guess.rows = sample(file, options, guess.dialect);
  const std::size_t header_rows = std::min(guess.rows.size(), options.skip < 0 ? kSampleRows : 1);
  if (!options.columns.empty()) {
    const auto fits = [&](const Record& row) { return row.cells.size() >= options.columns.size(); };
    guess.merit = {1 + std::ranges::count_if(guess.rows, fits), 0};
  } else if (matcher != nullptr) {
    judge_by_names(guess, header_rows, *matcher);
  } else {
    judge_by_shape(guess, header_rows);
  }
  return guess;
}

[[noreturn]] void fail_for_no_header(const Guess& guess, const Options& options, const ColumnMatcher* matcher) {
  if (guess.rows.empty()) {
    throw std::runtime_error("the file is empty: it has no header");
  }
  const Record& first = guess.rows.front();
  if (!first.problem.empty()) {
    throw LineError(first.line, first.problem);
  }
  if (matcher == nullptr) {
    throw std::runtime_error("no row looks like a header; give its place with " + options.spelled("skip"));
  }
  throw std::runtime_error(fmt::format(
      R"(found no header that names the key, {}; line {} starts with "{:.60}". If the file calls it otherwise, use {}; )"
      "if it has no header, {}; if it is split otherwise, {} or {}; {}",
      matcher->key_names(), first.line, first.cells[0].text, options.spelled("map"), options.spelled("columns"),
      options.spelled("delimiter"), options.spelled("format"), matcher->missing_key_advice(options)));
}

CsvLayout layout_of(Guess guess, const Options& options) {
  CsvLayout layout{.dialect = guess.dialect};
  std::span<const Record> rows = guess.rows;
  if (options.columns.empty()) {
    layout.header = rows[guess.header];
    layout.rows_above = static_cast<std::int64_t>(guess.header);
    rows = rows.subspan(guess.header + 1);
  }
  for (const std::string& name : options.columns) {
    layout.header.cells.push_back({Cell::Kind::bare, name});
  }
  const std::size_t width = extent(layout.header);
  if (!layout.header.problem.empty() || width > kMaxColumns) {
    throw LineError(layout.header.line, width > kMaxColumns ? "there are over 1500 columns" : layout.header.problem);
  }
  layout.usual_cells = std::max(layout.header.cells.size(), commonest(rows, cell_count));
  layout.last_column_has_gaps = std::ranges::any_of(rows, [&](const Record& row) { return extent(row) < width; });
  return layout;
}

/// The delimiter of a file of bad rows, or NUL for any other file.
char bad_rows_delimiter(const InputFile& file, const Options& options) {
  LineReader lines(file, options);
  std::string first(lines.next().value_or(Line()).text.substr(0, 100));
  std::erase(first, '"');
  const bool is_ours = first.starts_with(kLineHeader) && first.find(kErrorHeader) == kLineHeader.size() + 1;
  return is_ours ? first[kLineHeader.size()] : '\0';
}

}  // namespace

CsvLayout find_layout(const InputFile& file, const Options& options, const ColumnMatcher* matcher) {
  if (const char delimiter = bad_rows_delimiter(file, options); delimiter != '\0') {
    const Options plain{.encoding = options.encoding, .skip = 0, .on_command_line = options.on_command_line};
    CsvLayout layout = layout_of(judge(file, plain, nullptr, delimiter), plain);
    layout.holds_bad_rows = true;
    return layout;
  }
  const std::string_view usual = options.format == "tsv" ? "\t,;|" : ",;\t|";
  std::optional<Guess> best;
  for (const char delimiter : options.delimiter.empty() ? usual : options.delimiter) {
    if (Guess guess = judge(file, options, matcher, delimiter); !best || guess.merit > best->merit) {
      best = std::move(guess);
    }
  }
  if (best->merit.first == 0) {
    fail_for_no_header(*best, options, matcher);
  }
  return layout_of(std::move(*best), options);
}

}  // namespace freshet::importing
