#include "ctl/scaffold/related.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/pg/binary.h"
#include "ctl/scaffold/foreign_keys.sql.h"

namespace freshet::ctl {
namespace {

using capture::SqlColumn;

struct ForeignKey {
  std::string from;
  std::vector<std::string> columns;
  std::string to;
  std::vector<std::string> referred;
};

/// Quoted only where it must be, since people will edit the query.
std::string sql_name(pg::Connection& primary, const std::string& name) {
  return primary.exec("select pg_catalog.quote_ident($1)", {name})[0].text(0);
}

std::string column_sql(pg::Connection& primary, std::string_view alias, const std::string& column) {
  return fmt::format("{}.{}", alias, sql_name(primary, column));
}

class Follower {
 public:
  explicit Follower(pg::Connection& primary) : primary_(primary) {}

  std::vector<FieldCandidate> follow(const pg::Table& table) && {
    const std::vector<ForeignKey> keys = foreign_keys(table.name);
    for (const ForeignKey& key : keys) {
      if (key.from == table.name) add_parent(key);
    }
    for (const ForeignKey& key : keys) {
      if (key.to == table.name) add_children(key);
    }
    return std::move(candidates_);
  }

 private:
  std::vector<ForeignKey> foreign_keys(const std::string& table) {
    std::vector<ForeignKey> keys;
    for (const pg::Row& row : primary_.exec(embedded::ctl_scaffold_foreign_keys_sql, {table}, pg::Format::binary)) {
      keys.push_back({row.text(0), pg::array_strings(row.view(1)), row.text(2), pg::array_strings(row.view(3))});
    }
    return keys;
  }

  std::string condition(const ForeignKey& key, std::string_view from, std::string_view to) {
    std::vector<std::string> equalities;
    equalities.reserve(key.columns.size());
    for (std::size_t i = 0; i < key.columns.size(); ++i) {
      equalities.push_back(column_sql(primary_, from, key.columns[i]) + " = " +
                           column_sql(primary_, to, key.referred[i]));
    }
    return fmt::format("{}", fmt::join(equalities, " and "));
  }

  /// Those that say something, unlike the ids of its own and other rows.
  std::vector<SqlColumn> content_of(const std::string& table) {
    std::vector<SqlColumn> columns = capture::describe_columns(primary_, "select * from " + table);
    std::vector<std::string> ids = pg::find_table(primary_, table).primary_key;
    for (const ForeignKey& key : foreign_keys(table)) {
      if (key.from == table) ids.insert(ids.end(), key.columns.begin(), key.columns.end());
    }
    std::erase_if(columns, [&](const SqlColumn& column) {
      return column.key_type() != KeyType::text && std::ranges::count(ids, column.name) > 0;
    });
    return columns;
  }

  void add_parent(const ForeignKey& key) {
    std::string role = key.columns.size() == 1 ? key.columns.front() : bare_name(key.to);
    for (const std::string_view suffix : {"_id", "Id"}) {
      if (role.size() > suffix.size() && role.ends_with(suffix)) role.resize(role.size() - suffix.size());
    }
    const std::string alias = fmt::format("p{}", ++parents_);
    const std::string join = fmt::format("left join {} {} on {}", key.to, alias, condition(key, "t", alias));
    for (const SqlColumn& column : content_of(key.to)) {
      if (std::ranges::count(key.referred, column.name) > 0) continue;
      candidates_.push_back({role + "_" + column.name, column_sql(primary_, alias, column.name), key.to, column,
                             FieldCandidate::Shape::single, join});
    }
  }

  void add_children(const ForeignKey& key) {
    const std::string where = condition(key, "c", "t");
    const std::vector<SqlColumn> content = content_of(key.from);
    for (const SqlColumn& column : content) {
      if (std::ranges::count(key.columns, column.name) > 0) continue;
      const std::string name = fmt::format("{}_{}", key.from == key.to ? "children" : bare_name(key.from), column.name);
      const std::string value = column_sql(primary_, "c", column.name);
      const std::string rows = fmt::format("from {} c where {}", key.from, where);
      if (is_word(column))
        candidates_.push_back({name, list_of(value, rows), key.from, column, FieldCandidate::Shape::list});
      if (!is_quantity(column)) continue;
      for (const std::string_view extreme : {"min", "max"}) {
        candidates_.push_back({fmt::format("{}_{}", name, extreme),
                               fmt::format("(select {}({}) {})", extreme, value, rows), key.from, column});
      }
    }
    // A table that links two others has little else, such as a position and a time.
    constexpr std::size_t kMostContentOfLink = 3;
    if (content.size() > kMostContentOfLink || key.from == key.to) return;
    for (const ForeignKey& onward : foreign_keys(key.from)) {
      if (onward.from == key.from && onward.columns != key.columns) add_linked(onward, where);
    }
  }

  void add_linked(const ForeignKey& onward, const std::string& where) {
    const std::string rows =
        fmt::format("from {} c join {} l on {} where {}", onward.from, onward.to, condition(onward, "c", "l"), where);
    for (const SqlColumn& column : content_of(onward.to)) {
      if (!is_word(column) || std::ranges::count(onward.referred, column.name) > 0) continue;
      candidates_.push_back({fmt::format("{}_{}", bare_name(onward.to), column.name),
                             list_of(column_sql(primary_, "l", column.name), rows), onward.to, column,
                             FieldCandidate::Shape::labels});
    }
  }

  static bool is_word(const SqlColumn& column) { return column.category == 'S' || column.category == 'E'; }

  static bool is_quantity(const SqlColumn& column) {
    const FieldType type = capture::natural_type(column);
    return type == FieldType::integer || type == FieldType::decimal || type == FieldType::floating ||
           type == FieldType::timestamp;
  }

  static std::string list_of(const std::string& value, const std::string& rows) {
    return fmt::format("array(select distinct {0} {1} and {0} is not null order by 1)", value, rows);
  }

  pg::Connection& primary_;
  std::vector<FieldCandidate> candidates_;
  int parents_ = 0;
};

}  // namespace

std::vector<FieldCandidate> own_candidates(pg::Connection& primary, const pg::Table& table) {
  std::vector<FieldCandidate> candidates;
  for (const SqlColumn& column : capture::describe_columns(primary, "select * from " + table.name)) {
    candidates.push_back({column.name, column_sql(primary, "t", column.name), table.name, column});
  }
  return candidates;
}

std::vector<FieldCandidate> related_candidates(pg::Connection& primary, const pg::Table& table) {
  return Follower(primary).follow(table);
}

std::string source_of(pg::Connection& primary, const pg::Table& table, const std::vector<FieldCandidate>& candidates) {
  std::vector<std::string> columns;
  std::vector<std::string> from{fmt::format("from {} t", table.name)};
  for (const FieldCandidate& candidate : candidates) {
    const std::string name = sql_name(primary, candidate.name);
    columns.push_back(candidate.sql == "t." + name ? candidate.sql : candidate.sql + " as " + name);
    if (!candidate.join.empty() && std::ranges::count(from, candidate.join) == 0) from.push_back(candidate.join);
  }
  return fmt::format("select {}\n{}", fmt::join(columns, ",\n       "), fmt::join(from, "\n"));
}

std::string bare_name(const std::string& table) {
  std::string name = table.substr(table.rfind('.') + 1);
  std::erase(name, '"');
  return name;
}

}  // namespace freshet::ctl
