#include "searchdb/log_state.h"

#include "searchdb/sql/log_state.sql.h"

namespace freshet::searchdb {

std::optional<LogState> read_log_state(pg::Connection& connection, GenerationId generation) {
  const pg::Result rows = connection.exec(embedded::searchdb_sql_log_state_sql, {raw(generation)}, pg::Format::binary);
  if (rows.empty()) return std::nullopt;
  LogState state{.retired = rows[0].boolean(0), .revision = rows[0].integer(1)};
  if (!rows[0].is_null(2)) state.watermark = decode_watermark(rows[0].view(2));
  for (const pg::Row& row : rows) {
    state.folded.push_back(static_cast<Sequence>(row.integer(3)));
    state.vouched.push_back(static_cast<Sequence>(row.integer(4)));
    state.ends.push_back(static_cast<Sequence>(row.integer(5)));
  }
  return state;
}

std::optional<Schema> read_schema(pg::Connection& connection, GenerationId generation) {
  const pg::Result rows = connection.exec("select schema from freshet_search.generation where id = $1",
                                          {raw(generation)}, pg::Format::binary);
  return rows.empty() ? std::nullopt : std::optional(decode_schema(rows[0].view(0)));
}

}  // namespace freshet::searchdb
