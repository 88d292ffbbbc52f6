#include "ctl/setup/rights.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/pg/sql_text.h"
#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "ctl/setup/grant.sql.h"
#include "ctl/setup/missing_grants.sql.h"
#include "ctl/setup/secret_holders.sql.h"

namespace freshet::ctl {

void plan_closing_secret(pg::Connection& search, const std::vector<std::string>& granted,
                         std::vector<migration::Step>& steps) {
  for (const pg::Row& holder : search.exec(embedded::ctl_setup_secret_holders_sql)) {
    const std::string role = holder.text(0);
    if (std::ranges::find(granted, role) != granted.end()) continue;
    if (!holder.boolean(1)) {
      steps.push_back({"close the search DB's secret to " + role,
                       fmt::format("revoke all on freshet_search.cluster from {0} cascade;\n"
                                   "grant select (singleton, version, id) on freshet_search.cluster to {0};\n",
                                   role)});
    } else if (holder.boolean(2)) {
      log::warn(
          "the role {0} may read the search DB's secret; unless it runs Freshet, `revoke all on all tables in schema "
          "freshet_search from {0}`",
          role);
    }
  }
}

void plan_grants(pg::Connection& database, std::string_view schema, const std::vector<std::string>& roles,
                 bool changing, std::vector<migration::Step>& steps) {
  for (const std::string& role : roles) {
    if (database.exec("select from pg_catalog.pg_roles where rolname = $1", {role}).empty()) {
      throw UsageError(
          fmt::format("--grant: the server of the schema {} has no role \"{}\"; create it first", schema, role));
    }
    const std::string missing = pg::fill(embedded::ctl_setup_missing_grants_sql,
                                         {{"schema", pg::quote_literal(schema)}, {"role", pg::quote_literal(role)}});
    if (!changing && database.script("set local search_path = pg_catalog, pg_temp;\n" + missing).empty()) continue;
    steps.push_back({fmt::format("let {} work in the schema {}", role, schema),
                     pg::fill(embedded::ctl_setup_grant_sql, {{"missing", missing}})});
  }
}

}  // namespace freshet::ctl
