#include "worker/import/load/reshaping.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "common/pg/sql_text.h"
#include "worker/import/read/column_matcher.h"
#include "worker/import/values/value_reader.h"

namespace freshet::importing {
namespace {

constexpr std::array<std::uint32_t, 3> kTextTypeOids = {25, 1042, 1043};
constexpr std::size_t kMaxNameBytes = 63;

/// A name that is not yet `taken`: `price`, then `price_2`.
std::string free_name(const std::string& header, std::size_t position, std::set<std::string>& taken) {
  std::string base = snake_case(header);
  if (base.empty()) {
    base = fmt::format("column_{}", position + 1);
  }
  for (int copy = 1;; ++copy) {
    const std::string suffix = copy == 1 ? "" : fmt::format("_{}", copy);
    std::size_t length = std::min(base.size(), kMaxNameBytes - suffix.size());
    while ((base[length] & 0xC0) == 0x80) {
      --length;
    }
    if (const auto [name, is_free] = taken.insert(base.substr(0, length) + suffix); is_free) {
      return *name;
    }
  }
}

}  // namespace

InputTable::InputTable(pg::Connection& primary, const RecordSource& source, const Options& options, Reject reject)
    : primary_(primary),
      options_(options),
      reject_(std::move(reject)),
      writer_(primary, [this](std::int64_t line, const pg::Error& error) { reject_(line, error.what()); }) {
  const bool is_json = options.format == "jsonl";
  std::string definitions;
  std::set<std::string> taken = {"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"};
  for (std::size_t i = 0; i < source.names().size(); ++i) {
    const std::string name = is_json ? "doc" : free_name(source.names()[i], i, taken);
    definitions += fmt::format(", {} {}", pg::quote_identifier(name), is_json ? "jsonb" : "text");
    column_list_ += ", " + name;
  }
  primary.exec(fmt::format("create temp table input (_line bigint{}) on commit drop", definitions));
  writer_.set_target("pg_temp.input");
}

void InputTable::add(const Record& record) {
  if (!record.problem.empty()) {
    reject_(record.line, record.problem);
    return;
  }
  writer_.add(std::to_string(record.line));
  for (const Cell& cell : record.cells) {
    writer_.add(cell.text.empty() ? std::nullopt : text_of(cell, options_, scratch_));
  }
  writer_.end_row(record.line);
}

std::int64_t InputTable::finish() {
  writer_.flush();
  primary_.exec("analyze pg_temp.input");
  return writer_.copied();
}

QuerySource::QuerySource(pg::Connection& primary, const std::string& query) : primary_(primary) {
  primary.exec("set local cursor_tuple_fraction = 1");
  primary.exec("declare freshet_reshaped no scroll cursor for " + query);
  fetch();
  for (int i = 0; i < page_.columns(); ++i) {
    names_.emplace_back(page_.column_name(i));
    line_column_ = names_.back() == "_line" ? i : line_column_;
    kinds_.push_back(std::ranges::count(kTextTypeOids, page_.column_type(i)) > 0 ? Cell::Kind::quoted
                                                                                 : Cell::Kind::exact);
  }
}

bool QuerySource::next(Record& record) {
  if (next_row_ == page_.size()) {
    fetch();
  }
  if (page_.empty()) {
    primary_.exec("close freshet_reshaped");
    return false;
  }
  const pg::Row row = page_[next_row_++];
  record.line = has_lines() ? row.integer(line_column_) : 0;
  record.cells.resize(kinds_.size());
  for (int i = 0; i < page_.columns(); ++i) {
    record.cells[i].kind = row.is_null(i) ? Cell::Kind::null : kinds_[i];
    record.cells[i].text = row.view(i);
  }
  return true;
}

void QuerySource::fetch() {
  page_ = primary_.exec("fetch 1000 from freshet_reshaped");
  next_row_ = 0;
}

}  // namespace freshet::importing
