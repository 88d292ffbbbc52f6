#include "worker/runtime/report.h"

#include <fmt/format.h>
#include <libpq-fe.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <vector>

#include "common/json/json_writer.h"

namespace freshet::worker {
namespace {

constexpr std::uint32_t kTimestampOid = 1184;
constexpr std::array<std::uint32_t, 4> kNumberOids = {20, 23, 701, 1700};

bool holds_numbers(const pg::Result& rows, int column) {
  return std::ranges::find(kNumberOids, rows.column_type(column)) != kNumberOids.end();
}

std::string shown_value(const pg::Result& rows, const pg::Row& row, int column) {
  const std::optional<WallTime> time =
      rows.column_type(column) == kTimestampOid ? parse_time(row.view(column)) : std::nullopt;
  return time ? format_time(*time) : row.text(column);
}

}  // namespace

std::string printable(std::string_view bytes) {
  std::string text;
  for (std::size_t next = 0; next < bytes.size();) {
    const std::size_t start = next;
    UChar32 c = 0;
    U8_NEXT(bytes.data(), next, bytes.size(), c);
    if (c < 0) {
      text += "\uFFFD";
    } else if (c < 0x20 || (c >= 0x7F && c < 0xA0)) {
      text += ' ';
    } else {
      text += bytes.substr(start, next - start);
    }
  }
  text.erase(text.find_last_not_of(' ') + 1);
  return text;
}

std::string storable(const pg::Connection& connection, std::string_view bytes) {
  constexpr std::size_t kMostBytes = 4000;
  std::string text = printable(bytes.substr(0, kMostBytes));
  const char* encoding = PQparameterStatus(connection.native(), "server_encoding");
  if (encoding == nullptr || encoding != std::string_view("UTF8")) {
    std::erase_if(text, [](char c) { return U8_IS_TRAIL(c); });
    std::ranges::replace_if(text, [](char c) { return !U8_IS_SINGLE(c); }, '?');
  }
  return text;
}

std::string as_table(const pg::Result& rows) {
  if (rows.empty()) {
    return {};
  }
  std::vector<std::string> lines(rows.size() + 1);
  for (int column = 0; column < rows.columns(); ++column) {
    std::vector<std::string> cells = {std::string(rows.column_name(column))};
    for (const pg::Row row : rows) {
      cells.push_back(row.is_null(column) ? "-" : printable(shown_value(rows, row, column)));
    }
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      lines[i] += holds_numbers(rows, column) ? fmt::format("{:>{}}  ", cells[i], width)
                                              : fmt::format("{:<{}}  ", cells[i], width);
    }
  }
  std::string table;
  for (const std::string& line : lines) {
    table += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return table;
}

std::string as_json(const pg::Result& rows) {
  std::string text;
  JsonWriter json(text);
  json.begin_array();
  for (const pg::Row row : rows) {
    json.begin_object();
    for (int column = 0; column < rows.columns(); ++column) {
      json.key(rows.column_name(column));
      if (row.is_null(column)) {
        json.null();
      } else if (holds_numbers(rows, column)) {
        json.raw(row.view(column));
      } else {
        json.string(shown_value(rows, row, column));
      }
    }
    json.end_object();
  }
  json.end_array();
  return text;
}

pg::Result query_report(pg::Connection& connection, const pg::Query& query) {
  const std::array queries = {pg::Query{"select set_config('datestyle', 'ISO', true), set_config('jit', 'off', true)"},
                              query};
  return std::move(connection.pipeline(queries).back());
}

int print_report(pg::Connection& connection, const pg::Query& query, bool json, std::string_view if_empty) {
  const pg::Result rows = query_report(connection, query);
  if (json) {
    fmt::print("{}\n", as_json(rows));
  } else if (rows.empty()) {
    fmt::print("{}\n", if_empty);
  } else {
    fmt::print("{}", as_table(rows));
  }
  return 0;
}

}  // namespace freshet::worker
