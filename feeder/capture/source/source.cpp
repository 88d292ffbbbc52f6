#include "feeder/capture/source/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/pg/sql_text.h"
#include "common/runtime/error.h"
#include "feeder/capture/source/columns.h"
#include "feeder/capture/source/embedded_text.h"
#include "feeder/capture/source/key_escape.h"
#include "feeder/capture/source/settings.sql.h"

namespace freshet::capture {
namespace {

/// The most that one statement brings. A row that exceeds its share comes as its size alone.
constexpr std::size_t kReadBytes = 16 << 20;
constexpr std::size_t kSmallRowBytes = 256 << 10;

std::size_t share_of_bytes(std::size_t rows) {
  return std::min(kMaxRowBytes, kReadBytes / std::max<std::size_t>(rows, 1));
}

std::size_t small_share_of_bytes(std::size_t rows) {
  return std::min(kSmallRowBytes, share_of_bytes(rows));
}

/// SQL for the size of a field's value, which for stored text reads none of it. Empty if it is always small.
std::string size_expression(const Field& field, const std::string& value) {
  switch (field.type) {
    case FieldType::keyword:
    case FieldType::path:
      if (field.array) return fmt::format("pg_catalog.octet_length(pg_catalog.array_send({}))", value);
      [[fallthrough]];
    case FieldType::text:
    case FieldType::attributes:
    case FieldType::json:
      return fmt::format("pg_catalog.octet_length({})", value);
    default:
      return field.from.empty() ? "" : fmt::format("pg_catalog.octet_length({})", value);
  }
}

Document& document_of(std::vector<Document>& sorted, const Key& key) {
  return *std::ranges::lower_bound(sorted, key, {}, &Document::key);
}

/// `text(i)` for each i below `count`, with `separator` in between.
std::string joined(std::size_t count, std::string_view separator, const std::function<std::string(std::size_t)>& text) {
  std::string list;
  for (std::size_t i = 0; i < count; ++i) list.append(i == 0 ? "" : separator).append(text(i));
  return list;
}

/// Sorts by key, and makes one unfit document of rows that share a key: no choice among them would be stable.
void collapse_duplicates(std::vector<Document>& documents) {
  if (!std::ranges::is_sorted(documents, {}, &Document::key)) std::ranges::sort(documents, {}, &Document::key);
  for (std::size_t i = 1; i < documents.size(); ++i) {
    if (documents[i].key != documents[i - 1].key) continue;
    documents[i - 1] = {documents[i].key, Document::State::unfit, {}, "`source` gives several rows for this key"};
  }
  const auto duplicates = std::ranges::unique(documents, {}, &Document::key);
  documents.erase(duplicates.begin(), duplicates.end());
}

}  // namespace

pg::Connection connect_for_reading(const std::string& url, const pg::ConnectOptions& options) {
  pg::Connection connection(url, options);
  connection.require_direct(options.application);
  connection.script(embedded::feeder_capture_source_settings_sql);
  return connection;
}

pg::Query time_limit(Duration limit) {
  return {"select pg_catalog.set_config('statement_timeout', $1, true)",
          {std::chrono::ceil<std::chrono::milliseconds>(limit).count()},
          pg::Format::text,
          true};
}

bool is_timeout(const pg::Error& error) {
  return error.sqlstate() == "57014" && !error.connection_lost();
}

bool is_row_error(const pg::Error& error) {
  // Cardinality, data, constraint, routine, external routine, limit, PL/pgSQL, and internal, as PostGIS raises.
  const std::string_view kind = std::string_view(error.sqlstate()).substr(0, 2);
  for (const std::string_view row_kind : {"21", "22", "23", "2F", "38", "39", "54", "P0", "XX"}) {
    if (kind == row_kind) return !error.connection_lost();
  }
  return false;
}

Source::Source(pg::Connection& primary, const Collection& collection, const CollectionSource& source)
    : primary_(&primary), collection_(collection), source_(source) {
  const std::vector<SqlColumn> columns = describe_columns(primary, source.query);
  const bool escapes_keys = has_key_escapes(primary);
  const auto changed = [](const SqlColumn& column) {
    return UsageError(
        fmt::format("column \"{}\" has become {}; run `freshetctl reindex`", column.name, column.type_sql));
  };
  for (std::size_t i = 0; i < source.key.size(); ++i) {
    const SqlColumn& column = find_column(columns, source.key[i], "`source`");
    if (column.key_type() != collection.key[i]) throw changed(column);
    key_.push_back({"s." + pg::quote_identifier(column.name), column.is_integer() ? "bigint" : column.type_sql,
                    escapes_keys && column.key_type() == KeyType::text});
  }
  key_list_ = joined(key_.size(), ", ", [&](std::size_t i) {
    return key_[i].escaped ? fmt::format("freshet.escape_key({}::text)", key_[i].name) : key_[i].name + "::text";
  });
  row_list_ = key_list_;
  for (std::size_t i = 0; i < collection.fields.size(); ++i) {
    const Field& field = collection.fields[i];
    if (source.columns[i].empty()) row_list_ += ", " + embedding_expression(collection, source, field, columns);
    for (const std::string& name : source.columns[i]) {
      const SqlColumn& column = find_column(columns, name, "`source`");
      const bool may_be_array = field.type == FieldType::keyword || field.type == FieldType::path;
      if (may_be_array && column.is_array() != field.array) throw changed(column);
      row_list_ += ", " + field_expression(field, column);
    }
  }
  read_sql_ = withholding_large(by_keys(row_list_), fmt::format("${}::bigint", key_.size() + 1));
}

Source Source::on(pg::Connection& connection) const {
  Source copy = *this;
  copy.primary_ = &connection;
  copy.time_limit_ = {};
  return copy;
}

pg::Result Source::run(std::string_view sql, std::vector<pg::Param> params) {
  if (time_limit_ == Duration::zero()) return primary_->exec(sql, std::move(params), pg::Format::binary);
  const std::array<pg::Query, 2> queries{{time_limit(time_limit_), {sql, std::move(params), pg::Format::binary}}};
  return std::move(primary_->pipeline(queries).back());
}

std::vector<Document> Source::read(std::span<const Key> keys) {
  return fetch(keys, kMaxRowBytes);
}

std::vector<Document> Source::read_some(std::span<const Key> keys) {
  std::vector<Document> documents = fetch(keys, share_of_bytes(keys.size()));
  fetch_postponed(documents, keys);
  return documents;
}

std::vector<Document> Source::read_small(std::span<const Key> keys) {
  return fetch(keys, small_share_of_bytes(keys.size()));
}

/// Documents of more than `largest` bytes are postponed.
std::vector<Document> Source::fetch(std::span<const Key> keys, std::size_t largest) {
  if (keys.empty()) return {};
  try {
    return read_result(keys, run(read_sql_, read_params(keys, largest)));
  } catch (const pg::Error& error) {
    if (!is_row_error(error)) throw;
    if (keys.size() == 1) return {{keys.front(), Document::State::unfit, {}, error.what()}};
  }
  std::vector<Document> documents = fetch(keys.first(keys.size() / 2), largest);
  std::ranges::move(fetch(keys.subspan(keys.size() / 2), largest), std::back_inserter(documents));
  return documents;
}

/// Reads postponed documents in that order, until it has a good part of `kReadBytes`: a further group could double
/// that, and each byte is copied several times on its way to the log. It sorts `documents`.
void Source::fetch_postponed(std::vector<Document>& documents, std::span<const Key> order) {
  if (std::ranges::count(documents, Document::State::postponed, &Document::state) == 0) return;
  std::ranges::sort(documents, {}, &Document::key);
  for (std::size_t spent = 0; spent < kReadBytes / 4;) {
    std::vector<Key> group;
    std::size_t largest = 0;
    for (const Key& key : order) {
      const Document& document = document_of(documents, key);
      if (document.state != Document::State::postponed) continue;
      largest = std::max(largest, document.bytes);
      if (largest > share_of_bytes(group.size() + 1)) break;
      group.push_back(key);
    }
    if (group.empty()) return;
    for (Document& fetched : fetch(group, share_of_bytes(group.size()))) {
      const auto known = std::ranges::lower_bound(documents, fetched.key, {}, &Document::key);
      if (known == documents.end() || known->key != fetched.key) continue;
      if (fetched.state != Document::State::postponed) spent += known->bytes;
      *known = std::move(fetched);
    }
  }
}

pg::Query Source::read_query(std::span<const Key> keys) const {
  return {read_sql_, read_params(keys, small_share_of_bytes(keys.size())), pg::Format::binary, true};
}

std::vector<Document> Source::read_result(std::span<const Key> keys, const pg::Result& result) const {
  std::vector<Document> documents = documents_of(result);
  const auto found = std::ssize(documents);
  for (const Key& key : keys) {
    if (!std::ranges::binary_search(documents.begin(), documents.begin() + found, key, {}, &Document::key)) {
      documents.push_back({key, Document::State::absent});
    }
  }
  return documents;
}

Source::Chunk Source::scan(const Page& page) {
  try {
    std::vector<pg::Param> params;
    const std::string sql = page_sql(row_list_, subquery(source_.query) + " s", params, page);
    const pg::Result rows = run(withholding_large(sql, std::to_string(share_of_bytes(page.limit))), std::move(params));
    Chunk chunk{documents_of(rows), std::nullopt};
    if (static_cast<std::size_t>(rows.size()) >= page.limit)
      chunk.next = decode_key(collection_, rows[rows.size() - 1]);
    if (std::ranges::count(chunk.documents, Document::State::postponed, &Document::state) == 0) return chunk;
    return within_bytes(std::move(chunk), keys_of(rows));
  } catch (const pg::Error& error) {
    if (!is_row_error(error)) throw;
  }
  std::vector<Key> keys = candidate_keys(page);
  const std::optional<Key> next = keys.size() < page.limit ? std::nullopt : std::optional(keys.back());
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  return within_bytes({fetch(keys, share_of_bytes(keys.size())), next}, keys);
}

/// Ends the chunk before the first document that stays postponed, which is never the first of all.
Source::Chunk Source::within_bytes(Chunk chunk, std::span<const Key> order) {
  std::ranges::sort(chunk.documents, {}, &Document::key);
  fetch_postponed(chunk.documents, order);
  const auto cut = std::ranges::find_if(
      order, [&](const Key& key) { return document_of(chunk.documents, key).state == Document::State::postponed; });
  if (cut == order.end()) return chunk;
  for (const Key& key : std::span(cut, order.end()))
    document_of(chunk.documents, key).state = Document::State::postponed;
  take_postponed(chunk.documents);
  chunk.next = *std::prev(cut);
  return chunk;
}

std::vector<Document> Source::vanished(std::span<const Key> keys) {
  std::vector<Document> gone;
  try {
    std::vector<Key> found = keys_of(run(by_keys(key_list_), key_arrays(keys)));
    std::ranges::sort(found);
    for (const Key& key : keys) {
      if (!std::ranges::binary_search(found, key)) gone.push_back({key, Document::State::absent});
    }
  } catch (const pg::Error& error) {
    if (!is_row_error(error)) throw;
    for (Document& document : read_small(keys)) {
      const bool has_row = document.state == Document::State::present || document.state == Document::State::postponed;
      if (!has_row) gone.push_back(std::move(document));
    }
  }
  return gone;
}

std::vector<Key> Source::affected(const Watch& watch, std::vector<pg::Param> arrays, std::size_t limit) {
  const std::string complete =
      joined(key_.size(), " and ", [&](std::size_t i) { return key_[i].name + " is not null"; });
  const std::string sql =
      fmt::format("select {} from {} where {} limit {}", key_list_, renamed_to_key(watch.affects), complete, limit);
  return keys_of(run(sql, std::move(arrays)));
}

std::vector<Key> Source::affected(const Watch& watch, std::vector<pg::Param> arrays, const Page& page) {
  return page_keys(renamed_to_key(watch.affects), std::move(arrays), page);
}

/// Adds the columns that `decode_row` expects after the fields. The server thus sends no value of a row that is too
/// large. `offset 0` has each value computed once.
std::string Source::withholding_large(std::string_view rows, std::string_view largest) const {
  std::size_t count = key_.size();
  std::string list = joined(count, ", ", [](std::size_t i) { return fmt::format("c{}", i); });
  std::string size = "0::bigint";
  for (const Field& field : collection_.fields) {
    for (int part = field.type == FieldType::geo ? 2 : 1; part > 0; --part) {
      const std::string value = fmt::format("c{}", count++);
      const std::string bytes = size_expression(field, value);
      list += bytes.empty() ? ", " + value : fmt::format(", case when bytes <= {} then {} end", largest, value);
      if (!bytes.empty()) size += fmt::format(" + coalesce({}, 0)", bytes);
    }
  }
  return fmt::format(
      "select {}, bytes, bytes > {} from (select *, {} as bytes from ({} offset 0) r({}) offset 0) sized", list,
      largest, size, rows, joined(count, ", ", [](std::size_t i) { return fmt::format("c{}", i); }));
}

std::string Source::key_array(std::size_t index) const {
  if (!key_[index].escaped) return fmt::format("${}::{}[]", index + 1, key_[index].type);
  return fmt::format("array(select freshet.unescape_key(part) from pg_catalog.unnest(${}::text[]) part)::{}[]",
                     index + 1, key_[index].type);
}

std::string Source::by_keys(std::string_view select_list) const {
  const std::string rows = fmt::format("select {} from {} s", select_list, subquery(source_.query));
  if (key_.size() == 1) return fmt::format("{} where {} = any({})", rows, key_[0].name, key_array(0));
  // `offset 0` keeps this a lookup for each key, whose condition reaches below any GROUP BY in the source.
  const std::size_t n = key_.size();
  return fmt::format(
      "select found.* from unnest({}) wanted({}) cross join lateral ({} where {} offset 0) found",
      joined(n, ", ", [&](std::size_t i) { return key_array(i); }),
      joined(n, ", ", [](std::size_t i) { return fmt::format("freshet_{}", i); }), rows,
      joined(n, " and ", [&](std::size_t i) { return fmt::format("{} = wanted.freshet_{}", key_[i].name, i); }));
}

std::string Source::renamed_to_key(std::string_view query) const {
  return fmt::format("{} s({})", subquery(query),
                     joined(key_.size(), ", ", [&](std::size_t i) { return pg::quote_identifier(source_.key[i]); }));
}

std::vector<pg::Param> Source::key_arrays(std::span<const Key> keys) const {
  std::vector<pg::ArrayText> arrays(key_.size());
  for (const Key& key : keys) {
    const std::vector<std::string> parts = key_parts(collection_.key, key);
    for (std::size_t i = 0; i < parts.size(); ++i) arrays[i].add(parts[i]);
  }
  std::vector<pg::Param> params;
  params.reserve(arrays.size());
  for (const pg::ArrayText& array : arrays) params.emplace_back(array.str());
  return params;
}

std::vector<pg::Param> Source::read_params(std::span<const Key> keys, std::size_t largest) const {
  std::vector<pg::Param> params = key_arrays(keys);
  params.emplace_back(largest);
  return params;
}

/// Adds to `params`.
std::string Source::page_sql(std::string_view select_list, std::string_view from, std::vector<pg::Param>& params,
                             const Page& page) const {
  const std::string order = joined(key_.size(), ", ", [&](std::size_t i) { return key_[i].name; });
  std::string condition = joined(key_.size(), " and ", [&](std::size_t i) { return key_[i].name + " is not null"; });
  if (page.after) {
    const auto bound = [&](std::size_t i) {
      const std::string param = fmt::format("${}", params.size() + i + 1);
      return fmt::format("{}::{}", key_[i].escaped ? "freshet.unescape_key(" + param + ")" : param, key_[i].type);
    };
    condition += fmt::format(" and ({}) > ({})", order, joined(key_.size(), ", ", bound));
    for (std::string& part : key_parts(collection_.key, *page.after)) params.emplace_back(std::move(part));
  }
  // With ties, the rows of a duplicated key come in one page, where they are noticed.
  return fmt::format("select {} from {} where {} order by {} fetch first {} rows with ties", select_list, from,
                     condition, order, page.limit);
}

std::vector<Key> Source::page_keys(std::string_view from, std::vector<pg::Param> params, const Page& page) {
  const std::string sql = page_sql(key_list_, from, params, page);
  return keys_of(run(sql, std::move(params)));
}

std::vector<Key> Source::keys_of(const pg::Result& result) const {
  std::vector<Key> keys;
  keys.reserve(result.size());
  for (const pg::Row& row : result) keys.push_back(decode_key(collection_, row));
  return keys;
}

std::vector<Document> Source::documents_of(const pg::Result& result) const {
  std::vector<Document> documents;
  documents.reserve(result.size());
  for (const pg::Row& row : result) {
    Document& document = documents.emplace_back(decode_row(collection_, row));
    for (int i = 0; i < std::ssize(key_); ++i) {
      if (!key_[i].escaped || !is_escaped(row.view(i))) continue;
      document = {std::move(document.key), Document::State::unfit, {}, "its key has a byte that has no UTF-8 form"};
    }
  }
  collapse_duplicates(documents);
  return documents;
}

/// The keys of a page that has a bad row. If that row fails the source's own conditions too, the watched tables still
/// tell which keys there may be.
std::vector<Key> Source::candidate_keys(const Page& page) {
  std::vector<std::string> tables;
  for (const Watch& watch : source_.watches) {
    if (!watch.affects.empty() || watch.rescan) continue;
    const auto column = [&](std::size_t i) { return pg::quote_identifier(watch.key[i]); };
    tables.push_back(fmt::format("select {} from {}", joined(watch.key.size(), ", ", column), watch.table));
  }
  try {
    return page_keys(subquery(source_.query) + " s", {}, page);
  } catch (const pg::Error& error) {
    if (!is_row_error(error) || tables.empty()) throw;
  }
  return page_keys(renamed_to_key(fmt::format("{}", fmt::join(tables, " union all "))), {}, page);
}

}  // namespace freshet::capture
