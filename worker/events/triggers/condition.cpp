#include "worker/events/triggers/condition.h"

#include <fmt/core.h>

#include <optional>

#include "common/runtime/error.h"
#include "worker/events/triggers/open_schemas.sql.h"
#include "worker/events/triggers/references.sql.h"
#include "worker/events/triggers/split_path.sql.h"

namespace freshet::events {
namespace {

constexpr std::string_view kCataloguePath = "pg_catalog, pg_temp";

/// What an expression's names stand for on one search path.
struct Binding {
  std::string sql;  ///< as PostgreSQL writes it back: qualified, and with each argument cast to its parameter's type
  std::vector<std::string> objects;
  std::vector<std::string> table_columns;
  bool calls = false;         ///< a function or operator that is not built in
  bool follows_path = false;  ///< one of them looks up further names as it runs
  std::string planted;        ///< an object that another role has put in a schema that is open to it
  std::string overloadable;   ///< a refusal
};

std::string closing_advice(std::string_view schemas) {
  return fmt::format(R"(take CREATE on the schema {} from other roles, as in "revoke create on schema {} from public")",
                     schemas, schemas);
}

class Binder {
 public:
  Binder(pg::Connection& primary, const std::string& table, std::string_view operation)
      : primary_(primary), table_(table), operation_(operation) {}

  /// With no path, on the connection's own. `row_suffix` follows `new` and `old` in `sql`. Throws `UsageError`.
  Binding bind(const std::string& sql, std::string_view path = {}, std::string_view row_suffix = {}) const {
    // With the table there twice, a bare column is refused, as it would be in the trigger.
    const std::string_view first = operation_ == "delete" ? "old" : "new";
    const std::string_view second = operation_ == "update" ? "old" : "freshet_other";
    const pg::Transaction discarded(primary_, "begin read write");
    if (!path.empty()) {
      primary_.exec(fmt::format("set local search_path = {}", path));
    }
    try {
      primary_.exec(
          fmt::format("create temp view freshet_when as select from {0} as {1}{4}, {0} as {2}{4} where ({3}\n)", table_,
                      first, second, sql, row_suffix));
    } catch (const pg::Error& error) {
      if (error.connection_lost()) {
        throw;
      }
      throw UsageError(fmt::format("{} (on {}, a column is written {}.column{})", error.what(), operation_, first,
                                   operation_ == "update" ? " or old.column" : ""));
    }
    return read_view();
  }

  std::optional<Binding> try_bind(const std::string& sql, std::string_view path,
                                  std::string_view row_suffix = {}) const {
    try {
      return bind(sql, path, row_suffix);
    } catch (const UsageError&) {
      return std::nullopt;
    }
  }

  /// The connection's search path without the schemas that are open to other roles, and a list of those.
  std::pair<std::string, std::string> split_path() const {
    const std::string schemas = primary_.exec("select pg_catalog.current_schemas(false)")[0].text(0);
    const pg::Transaction discarded(primary_, fmt::format("begin; set local search_path = {}", kCataloguePath));
    const pg::Result split =
        primary_.exec(with_open_schemas(embedded::worker_events_triggers_split_path_sql), {table_, schemas});
    return {split[0].text(0), split[0].text(1)};
  }

 private:
  static std::string with_open_schemas(std::string_view query) {
    return fmt::format("{}{}", embedded::worker_events_triggers_open_schemas_sql, query);
  }

  Binding read_view() const {
    constexpr std::string_view kWhere = "\n  WHERE ";
    primary_.script(
        fmt::format("set local search_path = {}; set local datestyle = iso; set local intervalstyle = postgres; "
                    "set local timezone = 'UTC'; set local extra_float_digits = 1",
                    kCataloguePath));
    std::string text = primary_.exec("select pg_get_viewdef('pg_temp.freshet_when'::regclass)")[0].text(0);
    text.pop_back();
    Binding binding{.sql = text.substr(text.find(kWhere) + kWhere.size())};
    for (const pg::Row row :
         primary_.exec(with_open_schemas(embedded::worker_events_triggers_references_sql), {table_})) {
      binding.objects.push_back(row.text(0));
      if (!row.is_null(1)) {
        binding.table_columns.push_back(row.text(1));
      }
      binding.calls = binding.calls || row.boolean(2);
      binding.follows_path = binding.follows_path || row.boolean(3);
      if (!row.is_null(4)) {
        binding.planted = fmt::format("{}, which belongs to the role {}", row.view(0), row.view(4));
      }
      if (!row.is_null(5)) {
        binding.overloadable =
            fmt::format("uses {}, which another role could overload; {}", row.view(0), closing_advice(row.view(5)));
      }
    }
    return binding;
  }

  pg::Connection& primary_;
  const std::string& table_;
  std::string_view operation_;
};

}  // namespace

SafeCondition bind_condition(pg::Connection& primary, const std::string& table, std::string_view operation,
                             const std::string& when) {
  if (when == "true") {
    return {.sql = when};
  }
  const Binder binder(primary, table, operation);
  const auto [closed_path, open_schemas] = binder.split_path();
  Binding meant = binder.bind(when);
  std::string warning;
  if (!meant.planted.empty()) {
    const std::optional<Binding> without = binder.try_bind(when, closed_path);
    if (!without || !without->planted.empty()) {
      throw UsageError(fmt::format("would use {}, with this role's rights; drop it, or give it to the table's owner",
                                   meant.planted));
    }
    warning = "passes over " + meant.planted;
    meant = *without;
  }
  if (!meant.overloadable.empty()) {
    throw UsageError(meant.overloadable);
  }
  if (meant.follows_path && !open_schemas.empty()) {
    warning = fmt::format(
        "calls a function that has no search_path of its own, and so will not find names in {}, where other roles may "
        R"(create objects; give it one with "alter function ... set search_path", or {})",
        open_schemas, closing_advice(open_schemas));
  }

  // The user's own text outlives a change of a column's type, but only PostgreSQL's leaves no room for an overload.
  // Even that needs the path for `is distinct from` and `nullif`, whose operator cannot be qualified.
  const std::string_view least_path = meant.follows_path ? closed_path : kCataloguePath;
  // Before version 16, a view has a `new` and an `old` of its own, and so renames ours.
  const std::string suffix = primary.exec("show server_version_num")[0].integer(0) < 160000 ? "_1" : "";
  const auto mentions = [&](const std::string& row) {
    return meant.sql.find(row + suffix + ".*") != std::string::npos;
  };
  using Candidate = std::pair<const std::string&, std::string_view>;
  for (const auto& [sql, path] : {Candidate{meant.calls ? meant.sql : when, least_path},
                                  Candidate{meant.sql, least_path}, Candidate{meant.sql, closed_path}}) {
    if (const std::optional<Binding> found = binder.try_bind(sql, path, &sql == &when ? "" : suffix);
        found && found->objects == meant.objects) {
      return {.sql = sql,
              .search_path = std::string(path == kCataloguePath ? "" : path),
              .table_columns = meant.table_columns,
              .reads_whole_row = mentions("new") || mentions("old"),
              .warning = warning};
    }
  }
  throw UsageError(fmt::format(R"(needs an operator that another role could overload; compare with = or <>, or {})",
                               closing_advice(open_schemas)));
}

}  // namespace freshet::events
