#include "worker/import/read/bad_rows.h"

#include <fmt/core.h>

#include <cstring>
#include <fstream>

#include "common/runtime/error.h"
#include "worker/import/read/csv_layout.h"
#include "worker/import/read/import_error.h"
#include "worker/runtime/report.h"

namespace freshet::importing {
namespace {

constexpr std::size_t kMaxBadRows = 100'000;

bool needs_formula_guard(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && std::string_view("=+-@'").find(text[first]) != std::string_view::npos;
}

/// Always in quotes, since a spreadsheet may split at another delimiter than ours.
void write_value(std::ostream& out, std::string_view text) {
  out << (needs_formula_guard(text) ? "\"'" : "\"");
  for (const char c : text) {
    out << (c == '"' ? "\"" : "") << c;
  }
  out << '"';
}

void write_bad_row(std::ostream& out, const Record& record, const std::string& problem, char delimiter) {
  out << record.line << delimiter;
  write_value(out, problem);
  for (const Cell& cell : record.cells) {
    out << delimiter;
    if (!cell.text.empty() || cell.kind == Cell::Kind::quoted) {
      write_value(out, cell.text);
    }
  }
  out << "\r\n";
}

}  // namespace

std::string without_formula_guard(const std::string& text) {
  return text.starts_with('\'') && needs_formula_guard(std::string_view(text).substr(1)) ? text.substr(1) : text;
}

BadRows::BadRows(const Options& options) : options_(options) {
  std::error_code absent;
  if (std::filesystem::equivalent(options.from, options.bad_rows, absent)) {
    throw UsageError(options.spelled("bad_rows") + " names the file that is being imported; choose another");
  }
}

void BadRows::add(std::int64_t line, const std::string& problem) {
  if (options_.bad_rows.empty() || line == 0) {
    throw LineError(line, problem);
  }
  problems_.try_emplace(line, worker::printable(problem.substr(0, 400)));
  if (problems_.size() > kMaxBadRows) {
    throw LineError(line, problem + "; that makes over 100000 bad rows");
  }
}

void BadRows::write(RecordSource& input, char delimiter, const worker::Heartbeat& heartbeat) const {
  const std::string draft = options_.bad_rows + ".part";
  std::ofstream out(draft, std::ios::binary);
  // Without the byte-order mark, Excel would not read it as UTF-8.
  out << "\uFEFF" << kLineHeader << delimiter << kErrorHeader;
  for (const std::string& name : input.names()) {
    write_value(out << delimiter, name);
  }
  out << "\r\n";
  std::size_t written = 0;
  for (Record record; written < problems_.size() && input.next(record); heartbeat()) {
    if (const auto problem = problems_.find(record.line); problem != problems_.end()) {
      write_bad_row(out, record, problem->second, delimiter);
      ++written;
    }
  }
  out.close();
  if (!out || written < problems_.size()) {
    const std::string why =
        out ? "some are at no row of the file; did it change, or is _line wrong?" : std::strerror(errno);
    std::remove(draft.c_str());
    throw std::runtime_error(fmt::format("cannot write the bad rows to {}: {}", options_.bad_rows, why));
  }
  std::filesystem::rename(draft, options_.bad_rows);
}

}  // namespace freshet::importing
