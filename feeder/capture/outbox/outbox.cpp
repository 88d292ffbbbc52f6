#include "feeder/capture/outbox/outbox.h"

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "common/pg/binary.h"
#include "common/pg/sql_text.h"
#include "feeder/capture/outbox/adopt.sql.h"
#include "feeder/capture/outbox/poll.sql.h"
#include "feeder/capture/outbox/purge.sql.h"
#include "feeder/capture/outbox/rest.sql.h"
#include "feeder/capture/outbox/settings.sql.h"
#include "feeder/capture/source/key_escape.h"

namespace freshet::capture {
namespace {

constexpr int kPageRows = 1000;
constexpr std::int64_t kPurgedRows = 2000;
/// A transaction's further keys are left in the outbox, to be read while later transactions go on.
constexpr std::size_t kLargeTransactionParts = 1000;
constexpr std::int64_t kRestPageParts = 5000;
constexpr std::string_view kEscapedKeys =
    "case when keys is not null then array(select freshet.escape_key(part) from pg_catalog.unnest(keys) part) end";

OutboxEntry entry_of(const pg::Row& row) {
  OutboxEntry entry{WatchId{row.integer(2)}, static_cast<Xid>(row.integer(0)), row.is_null(3)};
  if (!entry.rescan) entry.parts = pg::array_elements(row.view(3));
  return entry;
}

OutboxEntry rest_entry(std::int64_t watch, std::int64_t xid, std::int64_t after) {
  return {.watch = WatchId{watch}, .xid = static_cast<Xid>(xid), .rest_after = after};
}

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

Outbox::Outbox(pg::Connection& connection) : connection_(connection), escapes_keys_(has_key_escapes(connection)) {
  const std::string_view keys = escapes_keys_ ? kEscapedKeys : "keys";
  poll_sql_ = pg::fill(embedded::feeder_capture_outbox_poll_sql, {{"keys", keys}});
  rest_sql_ = pg::fill(embedded::feeder_capture_outbox_rest_sql, {{"keys", keys}});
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
  page_ = connection_.exec_prepared(
      poll_sql_,
      {pinned_ ? pg::Param(pinned_->snapshot.to_string()) : pg::Param(std::nullopt), in_progress_array(previous),
       raw(previous.xmax), polled_.xid, polled_.position, kPageRows},
      pg::Format::binary);
  if (!pinned_) {
    pinned_ = {position_.poll + 1, Snapshot::parse(*pg::array_elements(page_[0].view(3)).front()),
               *pg::from_postgres_time(page_[0].integer(4)), std::move(syncs)};
  }
  std::vector<OutboxEntry> entries;
  std::set<std::int64_t> left_unread;  // watches, of the transaction at `polled_`
  for (int i = 1; i < page_.size(); ++i) {
    const pg::Row row = page_[i];
    if (row.integer(0) != polled_.xid) {
      transaction_parts_ = 0;
      left_unread.clear();
    }
    if (transaction_parts_ < kLargeTransactionParts) {
      transaction_parts_ += entries.emplace_back(entry_of(row)).parts.size();
      polled_ = {row.integer(0), row.integer(1)};
    } else if (left_unread.insert(row.integer(2)).second) {
      entries.push_back(rest_entry(row.integer(2), polled_.xid, polled_.position));
    }
    last_poll_with_rows_ = pinned_->poll;
  }
  if (page_.size() <= kPageRows) {
    position_ = std::move(*pinned_);
    pinned_.reset();
    polled_ = {};
  } else if (transaction_parts_ >= kLargeTransactionParts) {
    pass_over_rest(entries);
  }
  return entries;
}

/// For a page that has ended within a large transaction.
void Outbox::pass_over_rest(std::vector<OutboxEntry>& entries) {
  std::erase_if(entries, [&](const OutboxEntry& entry) {
    return entry.rest_after && entry.xid == static_cast<Xid>(polled_.xid);
  });
  for (const pg::Row& watch :
       connection_.exec("select distinct tap from freshet.outbox where xid = $1 and position > $2",
                        {polled_.xid, polled_.position})) {
    entries.push_back(rest_entry(watch.integer(0), polled_.xid, polled_.position));
  }
  polled_.position = std::numeric_limits<std::int64_t>::max();
}

std::vector<OutboxEntry> Outbox::read_rest(OutboxRest& rest) {
  rest_page_ = connection_.exec_prepared(rest_sql_, {raw(rest.xid), raw(rest.watch), rest.after, rest.page_rows},
                                         pg::Format::binary);
  std::vector<OutboxEntry> entries;
  std::int64_t parts = 1;
  for (const pg::Row& row : rest_page_) {
    parts += std::ssize(entries.emplace_back(entry_of(row)).parts);
    rest.after = row.integer(1);
  }
  rest.page_rows = std::clamp<std::int64_t>(kRestPageParts * std::ssize(entries) / parts, 1, 2 * rest.page_rows);
  return entries;
}

bool Outbox::purge(const Position& done) {
  if (!purging_ && done.poll <= purged_.poll) return true;
  if (!purging_) purging_ = done;
  const pg::Result last =
      connection_.exec_prepared(embedded::feeder_capture_outbox_purge_sql,
                                {purging_->snapshot.to_string(), in_progress_array(purged_.snapshot),
                                 raw(purged_.snapshot.xmax), purged_to_.xid, purged_to_.position, kPurgedRows});
  if (!last.empty() && last[0].integer(2) == kPurgedRows) {
    purged_to_ = {last[0].integer(0), last[0].integer(1)};
    return false;
  }
  purged_ = *std::exchange(purging_, std::nullopt);
  purged_to_ = {};
  return true;
}

}  // namespace freshet::capture
