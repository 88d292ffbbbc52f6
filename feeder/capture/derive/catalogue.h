#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/pg/connection.h"
#include "feeder/capture/derive/node_tree.h"

namespace freshet::derive {

/// A base type: a domain counts as that.
struct Type {
  Oid oid = 0;
  std::string sql;    ///< as in a cast, without a length
  char category = 0;  ///< `pg_type.typcategory`
  Oid element = 0;    ///< of an array
};

/// What "equal" means for a value. Equalities chain only between values for which it means the same.
struct ValueComparison {
  const Type* type = nullptr;  ///< `bigint` for any integer and `text` for `varchar`; null for arrays and rows
  Oid collation = 0;           ///< if that is not deterministic

  bool operator==(const ValueComparison&) const = default;
  bool is_integer() const;
  bool is_text() const;
  bool is_uuid() const;
  /// Whether equal values have the same text, unlike the numerics 1.0 and 1.00.
  bool is_exact() const;
};

struct TableAttribute {
  std::string name;
  std::string sql;  ///< the name, quoted if it must be
  const Type* type = nullptr;
  bool not_null = false;
  bool in_primary_key = false;
  /// A virtual generated column's expression. Triggers see only the columns that it is made of.
  std::optional<TreeNode> generated_by;
};

struct Relation {
  std::string name;                  ///< qualified and quoted
  char kind = 0;                     ///< `pg_class.relkind`
  std::vector<std::string> lineage;  ///< the tables whose rows include its own: itself and its ancestors
  std::map<std::int64_t, TableAttribute> attributes;  ///< by number
  std::optional<TreeNode> query;                      ///< of a view
};

/// What some functions read, directly or through further functions and views.
struct FunctionReads {
  std::map<Oid, std::string> relations;  ///< each with a function that reads it
  std::set<Oid> functions;               ///< those of the application's own that were looked into
  std::set<std::string> unknowable;      ///< those that build their queries as they run
  bool clock = false;
};

/// Looks up what a node tree names by oid, and remembers it. What it returns lives as long as it does. Calls throw
/// `pg::Error`. Not thread-safe.
class Catalogue {
 public:
  explicit Catalogue(pg::Connection& connection) : connection_(connection) {}

  /// Has PostgreSQL analyse `select COLUMNS from FROM`, as a view in a transaction that is rolled back. The tree has
  /// one more column, before those.
  const TreeNode& analyse(std::string_view columns, std::string_view from);

  const Relation& relation(Oid oid);
  const Type& type(Oid oid);
  ValueComparison comparison(Oid type_oid, Oid collation);
  /// Whether the operator is the `=` that SQL would choose for two such values.
  bool is_equality(Oid operator_oid, const ValueComparison& comparison);
  /// A `CONST` node as SQL, if it is a boolean, an integer, an enum's label or ASCII text.
  std::optional<std::string> literal(const TreeNode& constant);
  FunctionReads reads_of(const std::set<Oid>& functions);

 private:
  pg::Connection& connection_;
  bool little_endian_ = true;
  std::map<std::string, TreeNode> queries_;
  std::map<Oid, Relation> relations_;
  std::map<Oid, Type> types_;
  std::map<Oid, bool> deterministic_;
  std::map<Oid, std::vector<Oid>> equality_operands_;  ///< empty for another kind of operator
};

}  // namespace freshet::derive
