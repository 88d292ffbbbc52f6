#include "feeder/capture/source/source.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/pg/sql_text.h"
#include "common/runtime/error.h"
#include "feeder/capture/source/columns.h"
#include "feeder/capture/source/settings.sql.h"

namespace freshet::capture {
namespace {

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

bool is_row_error(const pg::Error& error) {
  // Cardinality, data, constraint, routine, external routine, limit, PL/pgSQL, and internal, as PostGIS raises.
  const std::string_view kind = std::string_view(error.sqlstate()).substr(0, 2);
  for (const std::string_view row_kind : {"21", "22", "23", "2F", "38", "39", "54", "P0", "XX"}) {
    if (kind == row_kind) return !error.connection_lost();
  }
  return false;
}

Source::Source(pg::Connection& primary, const Collection& collection, const CollectionSource& source)
    : primary_(primary), collection_(collection), source_(source) {
  const std::vector<SqlColumn> columns = describe_columns(primary, source.query);
  const auto changed = [](const SqlColumn& column) {
    return UsageError(
        fmt::format("column \"{}\" has become {}; run `freshetctl reindex`", column.name, column.type_sql));
  };
  for (std::size_t i = 0; i < source.key.size(); ++i) {
    const SqlColumn& column = find_column(columns, source.key[i], "`source`");
    if (column.key_type() != collection.key[i]) throw changed(column);
    key_.push_back({"s." + pg::quote_identifier(column.name), column.is_integer() ? "bigint" : column.type_sql});
  }
  key_list_ = joined(key_.size(), ", ", [&](std::size_t i) { return key_[i].name + "::text"; });
  row_list_ = key_list_;
  for (std::size_t i = 0; i < collection.fields.size(); ++i) {
    const Field& field = collection.fields[i];
    for (const std::string& name : source.columns[i]) {
      const SqlColumn& column = find_column(columns, name, "`source`");
      const bool may_be_array = field.type == FieldType::keyword || field.type == FieldType::path;
      if (may_be_array && column.is_array() != field.array) throw changed(column);
      row_list_ += ", " + field_expression(field, column);
    }
  }
  read_sql_ = by_keys(row_list_);
}

std::vector<Document> Source::read(std::span<const Key> keys) {
  if (keys.empty()) return {};
  try {
    return read_result(keys, primary_.exec_prepared(read_sql_, key_arrays(keys), pg::Format::binary));
  } catch (const pg::Error& error) {
    if (!is_row_error(error)) throw;
    if (keys.size() == 1) return {{keys.front(), Document::State::unfit, {}, error.what()}};
  }
  std::vector<Document> documents = read(keys.first(keys.size() / 2));
  std::ranges::move(read(keys.subspan(keys.size() / 2)), std::back_inserter(documents));
  return documents;
}

pg::Query Source::read_query(std::span<const Key> keys) const {
  return {read_sql_, key_arrays(keys), pg::Format::binary, true};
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
    const pg::Result rows = select_page(row_list_, subquery(source_.query) + " s", {}, page);
    if (static_cast<std::size_t>(rows.size()) < page.limit) return {documents_of(rows), std::nullopt};
    return {documents_of(rows), decode_key(collection_, rows[rows.size() - 1])};
  } catch (const pg::Error& error) {
    if (!is_row_error(error)) throw;
  }
  std::vector<Key> keys = candidate_keys(page);
  const std::optional<Key> next = keys.size() < page.limit ? std::nullopt : std::optional(keys.back());
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  return {read(keys), next};
}

std::vector<Document> Source::vanished(std::span<const Key> keys) {
  std::vector<Document> gone;
  try {
    std::vector<Key> found = keys_of(primary_.exec(by_keys(key_list_), key_arrays(keys), pg::Format::binary));
    std::ranges::sort(found);
    for (const Key& key : keys) {
      if (!std::ranges::binary_search(found, key)) gone.push_back({key, Document::State::absent});
    }
  } catch (const pg::Error& error) {
    if (!is_row_error(error)) throw;
    for (Document& document : read(keys)) {
      if (document.state != Document::State::present) gone.push_back(std::move(document));
    }
  }
  return gone;
}

std::vector<Key> Source::affected(const Watch& watch, std::vector<pg::Param> arrays, std::size_t limit) {
  const std::string complete =
      joined(key_.size(), " and ", [&](std::size_t i) { return key_[i].name + " is not null"; });
  const std::string sql =
      fmt::format("select {} from {} where {} limit {}", key_list_, renamed_to_key(watch.affects), complete, limit);
  return keys_of(primary_.exec(sql, std::move(arrays), pg::Format::binary));
}

std::vector<Key> Source::affected(const Watch& watch, std::vector<pg::Param> arrays, const Page& page) {
  return keys_of(select_page(key_list_, renamed_to_key(watch.affects), std::move(arrays), page));
}

std::string Source::by_keys(std::string_view select_list) const {
  const std::string rows = fmt::format("select {} from {} s", select_list, subquery(source_.query));
  if (key_.size() == 1) return fmt::format("{} where {} = any($1::{}[])", rows, key_[0].name, key_[0].type);
  // `offset 0` keeps this a lookup for each key, whose condition reaches below any GROUP BY in the source.
  const std::size_t n = key_.size();
  return fmt::format(
      "select found.* from unnest({}) wanted({}) cross join lateral ({} where {} offset 0) found",
      joined(n, ", ", [&](std::size_t i) { return fmt::format("${}::{}[]", i + 1, key_[i].type); }),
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

pg::Result Source::select_page(std::string_view select_list, std::string_view from, std::vector<pg::Param> params,
                               const Page& page) {
  const std::string order = joined(key_.size(), ", ", [&](std::size_t i) { return key_[i].name; });
  std::string condition = joined(key_.size(), " and ", [&](std::size_t i) { return key_[i].name + " is not null"; });
  if (page.after) {
    const auto bound = [&](std::size_t i) { return fmt::format("${}::{}", params.size() + i + 1, key_[i].type); };
    condition += fmt::format(" and ({}) > ({})", order, joined(key_.size(), ", ", bound));
    for (std::string& part : key_parts(collection_.key, *page.after)) params.emplace_back(std::move(part));
  }
  // With ties, the rows of a duplicated key come in one page, where they are noticed.
  const std::string sql = fmt::format("select {} from {} where {} order by {} fetch first {} rows with ties",
                                      select_list, from, condition, order, page.limit);
  return primary_.exec(sql, std::move(params), pg::Format::binary);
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
  for (const pg::Row& row : result) documents.push_back(decode_row(collection_, row));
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
    return keys_of(select_page(key_list_, subquery(source_.query) + " s", {}, page));
  } catch (const pg::Error& error) {
    if (!is_row_error(error) || tables.empty()) throw;
  }
  return keys_of(select_page(key_list_, renamed_to_key(fmt::format("{}", fmt::join(tables, " union all "))), {}, page));
}

}  // namespace freshet::capture
