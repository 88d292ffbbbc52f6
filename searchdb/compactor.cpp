#include "searchdb/compactor.h"

#include <algorithm>
#include <optional>

#include "common/pg/sql_text.h"
#include "common/runtime/log.h"
#include "common/runtime/stop.h"
#include "searchdb/fold.h"
#include "searchdb/sql/due_folds.sql.h"
#include "searchdb/sql/remove_retired.sql.h"

namespace freshet::searchdb {
namespace {

constexpr std::chrono::seconds kCompactionInterval{1};
constexpr std::int64_t kUsualFoldBytes = 64 << 20;

void compact_until(const std::stop_token& stop, const std::string& url, Metrics& metrics, const FindHolds& find_holds) {
  auto& folded = metrics.counter("freshet_compaction_updates_total", "Updates folded from the log into the base.");
  auto& failures = metrics.counter("freshet_compaction_failures_total", "Rounds of compaction that failed.");
  std::optional<pg::Connection> connection;
  std::string last_error;
  while (sleep_for(stop, kCompactionInterval)) {
    try {
      if (!connection) {
        connection.emplace(url, pg::ConnectOptions{.application = "freshet compaction", .stop = stop});
      }
      folded.Increment(static_cast<double>(compact(*connection, {}, find_holds(*connection, stop))));
      last_error.clear();
    } catch (const std::exception& error) {
      connection.reset();
      failures.Increment();
      if (!stop.stop_requested() && last_error != error.what()) {
        last_error = error.what();
        log::warn("compaction failed and will be tried again: {}", last_error);
      }
    }
  }
}

}  // namespace

std::uint64_t compact(pg::Connection& connection, const CompactionLimits& limits, const std::vector<Hold>& holds) {
  pg::ArrayText generations, columns, nexts;
  for (const Hold& hold : holds) {
    generations.add(std::to_string(raw(hold.log.generation)));
    columns.add(std::to_string(raw(hold.log.column)));
    nexts.add(std::to_string(raw(hold.next)));
  }
  const bool removed =
      connection.exec(embedded::searchdb_sql_remove_retired_sql, {generations.str()})[0].integer(0) > 0;
  std::uint64_t folded = 0;
  for (const pg::Row& due : connection.exec(embedded::searchdb_sql_due_folds_sql,
                                            {limits.min_bytes, generations.str(), columns.str(), nexts.str()})) {
    const LogId log{static_cast<GenerationId>(due.integer(0)), static_cast<Column>(due.integer(1))};
    // Each pass rewrites the base, so only a large base is worth all the memory that is allowed.
    CompactionLimits own = limits;
    own.max_bytes = std::min(limits.max_bytes, std::max(kUsualFoldBytes, due.integer(5) / 4));
    folded += Fold(connection, own, log, due.integer(3))
                  .run(static_cast<Sequence>(due.integer(2)), static_cast<Sequence>(due.integer(4)));
  }
  if (removed || folded > 0) {
    reclaim(connection, "log");
    reclaim(connection, "base");
  }
  return folded;
}

Compactor::Compactor(std::string url, Metrics& metrics, FindHolds find_holds)
    : thread_([url = std::move(url), &metrics, find_holds = std::move(find_holds)](const std::stop_token& stop) {
        compact_until(stop, url, metrics, find_holds);
      }) {}

}  // namespace freshet::searchdb
