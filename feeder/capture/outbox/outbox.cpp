#include "feeder/capture/outbox/outbox.h"

#include "common/pg/binary.h"
#include "common/pg/sql_text.h"
#include "feeder/capture/outbox/adopt.sql.h"
#include "feeder/capture/outbox/poll.sql.h"
#include "feeder/capture/outbox/purge.sql.h"
#include "feeder/capture/outbox/settings.sql.h"

namespace freshet::capture {
namespace {

constexpr int kPageRows = 1000;

std::string in_progress_array(const Snapshot& snapshot) {
  pg::ArrayText array;
  for (const Xid xid : snapshot.in_progress) array.add(std::to_string(raw(xid)));
  return array.str();
}

}  // namespace

pg::Connection connect_for_polling(const std::string& url, const pg::ConnectOptions& options) {
  pg::Connection connection(url, options);
  connection.require_direct(options.application);
  connection.script(embedded::feeder_capture_outbox_settings_sql);
  return connection;
}

Outbox::Outbox(pg::Connection& connection) : connection_(connection) {
  connection_.exec(embedded::feeder_capture_outbox_adopt_sql);
}

// Most polls find nothing, and the snapshot alone costs the primary a fraction of what the outbox's query does.
bool Outbox::skip_if_nothing_ended() {
  const pg::Result now = connection_.exec_prepared("select pg_catalog.pg_current_snapshot()::text, pg_catalog.now()",
                                                   {}, pg::Format::binary);
  if (Snapshot::parse(now[0].view(0)) != position_.snapshot) return false;
  ++position_.poll;
  position_.as_of = *pg::from_postgres_time(now[0].integer(1));
  return true;
}

std::vector<OutboxEntry> Outbox::poll(std::vector<Sync> syncs) {
  if (caught_up() && position_.poll > last_poll_with_rows_ && skip_if_nothing_ended()) {
    position_.syncs = std::move(syncs);
    return {};
  }
  const Snapshot& previous = position_.snapshot;
  page_ =
      connection_.exec_prepared(embedded::feeder_capture_outbox_poll_sql,
                                {pinned_ ? pg::Param(pinned_->snapshot.to_string()) : pg::Param(std::nullopt),
                                 in_progress_array(previous), raw(previous.xmax), last_xid_, last_position_, kPageRows},
                                pg::Format::binary);
  if (!pinned_) {
    pinned_ = {position_.poll + 1, Snapshot::parse(*pg::array_elements(page_[0].view(3)).front()),
               *pg::from_postgres_time(page_[0].integer(4)), std::move(syncs)};
  }
  std::vector<OutboxEntry> notes;
  for (int i = 1; i < page_.size(); ++i) {
    const pg::Row row = page_[i];
    notes.push_back({WatchId{row.integer(2)}, row.is_null(3)});
    if (!row.is_null(3)) notes.back().parts = pg::array_elements(row.view(3));
    last_xid_ = row.integer(0);
    last_position_ = row.integer(1);
    last_poll_with_rows_ = pinned_->poll;
  }
  if (notes.size() < kPageRows) {
    position_ = std::move(*pinned_);
    pinned_.reset();
    last_xid_ = last_position_ = 0;
  }
  return notes;
}

void Outbox::purge(const Position& done) {
  if (done.poll <= purged_.poll) return;
  connection_.exec_prepared(
      embedded::feeder_capture_outbox_purge_sql,
      {done.snapshot.to_string(), in_progress_array(purged_.snapshot), raw(purged_.snapshot.xmax)});
  purged_ = done;
}

}  // namespace freshet::capture
