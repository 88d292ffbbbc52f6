#include "worker/import/load/bisect.h"

namespace freshet::importing {
namespace {

/// A bad value, a broken constraint, a value too large for an index, or an objection by a trigger.
bool blames_data(const pg::Error& error) {
  const std::string kind = error.sqlstate().substr(0, 2);
  return !error.connection_lost() && (kind == "22" || kind == "23" || kind == "54" || kind == "P0");
}

}  // namespace

void bisect(pg::Connection& primary, RowRange rows, const std::function<void(RowRange)>& apply,
            const std::function<void(RowRange, const pg::Error&)>& refused) {
  primary.script("savepoint freshet_rows");
  try {
    apply(rows);
    primary.script("release freshet_rows");
    return;
  } catch (const pg::Error& error) {
    if (!blames_data(error)) {
      throw;
    }
    primary.script("rollback to freshet_rows; release freshet_rows");
    refused(rows, error);
  }
  if (const std::int64_t middle = rows.begin + (rows.end - rows.begin) / 2; middle > rows.begin) {
    bisect(primary, {rows.begin, middle}, apply, refused);
    bisect(primary, {middle, rows.end}, apply, refused);
  }
}

}  // namespace freshet::importing
