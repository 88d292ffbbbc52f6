#include "feeder/capture/state/state_store.h"

#include <algorithm>

#include "common/pg/binary.h"
#include "common/pg/sql_text.h"
#include "common/runtime/crypto.h"
#include "common/runtime/log.h"
#include "common/runtime/stop.h"
#include "feeder/capture/state/begin_append.sql.h"
#include "feeder/capture/state/forget_generations.sql.h"
#include "feeder/capture/state/load_feed.sql.h"
#include "feeder/capture/state/save_feed.sql.h"

namespace freshet::capture {
namespace {

void require_unfenced(bool unfenced) {
  if (!unfenced) throw std::runtime_error("the primary was restored, or another feeder has started work on it");
}

/// Some services, such as Aurora, can refuse the WAL position functions. Every watermark then waits for a flush.
std::string wal_is_unflushed(pg::Connection& primary) {
  std::string test = "pg_catalog.pg_current_wal_flush_lsn() < pg_catalog.pg_current_wal_insert_lsn()";
  try {
    primary.exec("select " + test);
    return test;
  } catch (const pg::Error& error) {
    if (error.connection_lost()) throw;
    log::info("the primary does not tell its WAL position, so idle watermarks write to it too: {}", error.what());
    return "true";
  }
}

}  // namespace

StateStore::StateStore(pg::Connection& connection, std::uint64_t cluster, bool shares_wal)
    : connection_(connection), shares_wal_(shares_wal), term_(static_cast<std::int64_t>(random_u64() >> 1)) {
  const pg::Result claimed =
      connection_.exec("update freshet.capture_claim set term = $1 where cluster = $2", {term_, cluster});
  require_unfenced(claimed.affected() == 1);
  begin_sql_ =
      pg::fill(embedded::feeder_capture_state_begin_append_sql, {{"wal_is_unflushed", wal_is_unflushed(connection)}});
  const pg::Result counters =
      connection_.exec("select b.last_value, c.last_value from freshet.capture_begun b, freshet.capture_confirmed c");
  begun_ = counters[0].integer(0);
  confirmed_ = counters[0].integer(1);
}

bool StateStore::continues(GenerationId generation, std::int64_t progress) {
  if (progress > 0) return confirmed_ <= progress && progress <= begun_;
  // A state is saved only after an append, so an empty log that has one has lost something.
  return connection_.exec("select from freshet.capture_feeds where generation = $1", {raw(generation)}).empty();
}

void StateStore::leave_behind(std::int64_t progress) {
  if (progress < confirmed_) return;
  begun_ = confirmed_ = std::max(begun_, progress + 1);
  connection_.exec("select setval('freshet.capture_begun', $1), setval('freshet.capture_confirmed', $1)", {begun_});
}

pg::Query StateStore::begin_query(bool advance) const {
  // Only an append that advances waits for the disk.
  return {begin_sql_, {begun_ + (advance ? 1 : 0), advance && shares_wal_}, pg::Format::text, true};
}

void StateStore::began(const pg::Result& result, bool advance) {
  require_unfenced(!result.empty());
  if (advance) ++begun_;
}

void StateStore::confirm() {
  const pg::Result set = connection_.exec_prepared(
      "select setval('freshet.capture_confirmed', $1) from freshet.capture_claim where term = $2", {begun_, term_});
  require_unfenced(!set.empty());
  confirmed_ = begun_;
}

std::optional<FeedState> StateStore::load(GenerationId generation, const std::string& collection) {
  const pg::Result found =
      connection_.exec(embedded::feeder_capture_state_load_feed_sql, {raw(generation), collection}, pg::Format::binary);
  if (found.empty()) return std::nullopt;
  const pg::Row row = found[0];
  FeedState state{.scan = {.scanning = row.boolean(1),
                           .rows = row.integer(3),
                           .sweep = row.boolean(4),
                           .again = row.boolean(5),
                           .fresh_until = WallTime(std::chrono::microseconds(row.integer(6)))}};
  if (!row.is_null(2)) state.scan.after = row.text(2);
  if (!row.is_null(0)) {
    state.fingerprint.emplace();
    for (const auto& hash : pg::array_elements(row.view(0)))
      state.fingerprint->push_back(std::stoll(std::string(*hash)));
  }
  return state;
}

void StateStore::save(GenerationId generation, const std::string& collection, const FeedState& state) {
  pg::ArrayText hashes;
  for (const std::int64_t hash : state.fingerprint.value_or(Fingerprint())) hashes.add(std::to_string(hash));
  const ScanState& scan = state.scan;
  const pg::Result saved = connection_.exec_prepared(
      embedded::feeder_capture_state_save_feed_sql,
      {term_, raw(generation), collection, state.fingerprint ? pg::Param(hashes.str()) : pg::Param(std::nullopt),
       scan.scanning, scan.after ? pg::Param::binary(*scan.after) : pg::Param(std::nullopt), scan.rows, scan.sweep,
       scan.again, scan.fresh_until.time_since_epoch().count()});
  require_unfenced(saved.affected() == 1);
}

void StateStore::keep_only(const std::vector<GenerationId>& generations) {
  pg::ArrayText ids;
  for (const GenerationId id : generations) ids.add(std::to_string(raw(id)));
  connection_.exec(embedded::feeder_capture_state_forget_generations_sql, {term_, ids.str()});
}

void await_replay(pg::Connection& replica, StateStore::Marker marker, const std::stop_token& stop) {
  using namespace std::chrono_literals;
  const TimePoint give_up_at = Clock::now() + 5s;
  for (Duration pause = 1ms; Clock::now() < give_up_at && sleep_for(stop, pause);
       pause = std::min<Duration>(2 * pause, 50ms)) {
    const pg::Result shown =
        replica.exec("select from freshet.capture_claim, freshet.capture_begun where term = $1 and last_value >= $2",
                     {marker.term, marker.progress});
    if (!shown.empty()) return;
  }
  throw pg::Error("it is more than 5 s behind the primary, or no physical replica of it", "", false);
}

}  // namespace freshet::capture
