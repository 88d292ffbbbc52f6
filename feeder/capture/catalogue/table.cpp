#include "feeder/capture/catalogue/table.h"

#include <fmt/core.h>

#include "common/pg/binary.h"
#include "feeder/capture/catalogue/locked_relations.sql.h"
#include "feeder/capture/source/columns.h"

namespace freshet::capture {

pg::Table find_watched_table(pg::Connection& primary, const std::string& name) {
  return pg::find_table(primary, name, ", so no trigger sees it change; read it in `source`, whose tables are watched");
}

std::vector<ReadRelation> relations_read_by(pg::Connection& primary, std::string_view query) {
  // Planning a query locks all that it reads, and a pipeline is one transaction.
  const std::string plan = fmt::format("select * from {} s limit 0", subquery(query));
  const std::vector<pg::Query> queries{
      {plan}, {embedded::feeder_capture_catalogue_locked_relations_sql, {}, pg::Format::binary}};
  const std::vector<pg::Result> results = primary.pipeline(queries);
  std::vector<ReadRelation> relations;
  for (const pg::Row& row : results.back()) {
    relations.push_back({row.text(0), row.boolean(1), pg::array_strings(row.view(2))});
  }
  return relations;
}

}  // namespace freshet::capture
