#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/pg/connection.h"
#include "common/schema/schema.h"

namespace freshet::capture {

/// A column of a table or of a query's result.
struct SqlColumn {
  std::string name;
  std::string type;      ///< as in `pg_type`: `int4`
  std::string type_sql;  ///< as in a cast, without a length: `integer`
  char category = 0;     ///< `pg_type.typcategory`
  /// For a trigger, which does not see a table's virtual column: its expression, and the columns that this reads.
  std::string expression = {};
  std::vector<std::string> inputs = {};

  bool is_array() const { return category == 'A'; }
  bool is_integer() const { return type == "int2" || type == "int4" || type == "int8"; }
  /// Of that type, or an array of it.
  bool holds(std::string_view element) const { return std::string_view(type).substr(is_array() ? 1 : 0) == element; }
  /// A type that is neither an integer nor a uuid serves as a key by its text.
  KeyType key_type() const;
};

/// Plans `query` and checks the rights that it needs, but reads no row.
std::vector<SqlColumn> describe_columns(pg::Connection& connection, std::string_view query,
                                        std::vector<pg::Param> params = {});

/// The column that a config means by `name`: its exact name, or that name as SQL would read it, quoted or folded to
/// lower case. Throws `UsageError`, saying that `owner` has no such column, or several.
const SqlColumn& find_column(const std::vector<SqlColumn>& columns, std::string_view name, std::string_view owner);

/// The query in brackets. A comment on its last line ends before the closing one.
std::string subquery(std::string_view query);

/// The field type that suits a column best.
FieldType natural_type(const SqlColumn& column);

/// SQL that turns `column` of the row `s` into what `decode_row` expects for `field`. Throws `UsageError` if the
/// column cannot fill such a field.
std::string field_expression(const Field& field, const SqlColumn& column);

}  // namespace freshet::capture
