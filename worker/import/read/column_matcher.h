#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/pg/catalogue.h"
#include "worker/import/read/import_options.h"

namespace freshet::importing {

/// A header as SQL would name it: `Body (HTML)` is `body_html`.
std::string snake_case(std::string_view header);

/// Whether an empty value stands for the column's default, and not for null.
inline bool has_default(const pg::TableColumn& column) {
  return column.not_null && !column.default_sql.empty();
}

/// Whether its default is a new value each time, and so the key of a new row.
bool generates_values(const pg::TableColumn& column);

/// Finds the table's column for a header. Columns are positions in `Table::columns`.
class ColumnMatcher {
 public:
  /// Throws `UsageError` if `key` or `map` names a column that the table lacks.
  ColumnMatcher(pg::Table table, const Options& options);

  /// By `map`, else by the very name, else whatever the case, spacing and punctuation. Never a generated column.
  std::optional<std::size_t> find(std::string_view header) const;

  const pg::Table& table() const { return table_; }
  const std::vector<std::size_t>& key() const { return key_; }
  std::string key_names() const;
  /// The columns of the key that a file must have: with `append`, only those that have no default.
  const std::vector<std::size_t>& required_key() const { return required_key_; }
  /// What to do about a file that lacks one of them.
  std::string missing_key_advice(const Options& options) const;

 private:
  pg::Table table_;
  std::vector<std::size_t> key_;
  std::vector<std::size_t> required_key_;
  using Index = std::map<std::string, std::optional<std::size_t>, std::less<>>;
  Index exact_;
  Index loose_;
};

}  // namespace freshet::importing
