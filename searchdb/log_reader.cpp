#include "searchdb/log_reader.h"

#include <fmt/core.h>

#include "common/runtime/error.h"
#include "searchdb/base.h"
#include "searchdb/block.h"
#include "searchdb/sql/log_head.sql.h"
#include "searchdb/sql/log_rows.sql.h"

namespace freshet::searchdb {
namespace {

constexpr int kChunksPerRead = 8;

/// A page without its batches.
LogPage read_head(pg::Connection& connection, LogId log, const LogPlace& from) {
  const pg::Result rows = connection.exec(embedded::searchdb_sql_log_head_sql,
                                          {raw(log.generation), raw(log.column), raw(from.next)}, pg::Format::binary);
  if (rows.empty()) {
    return {.outcome = LogPage::Outcome::retired};
  }
  const pg::Row row = rows[0];
  LogPage page{.head = static_cast<Sequence>(row.integer(0)),
               .stamp = {static_cast<Epoch>(row.integer(2)), static_cast<std::uint64_t>(row.integer(3))},
               .lease = {static_cast<Epoch>(row.integer(5)), row.text(6), row.text(7), row.boolean(8)}};
  if (!row.is_null(1)) {
    page.watermark = decode_watermark(row.view(1));
    page.watermark->next = static_cast<Sequence>(row.integer(4));
  }
  if (from.next > page.head || (from.epoch && static_cast<Epoch>(row.integer(9)) > *from.epoch)) {
    page.outcome = LogPage::Outcome::diverged;
  } else if (from.epoch && from.next != Sequence{} && row.is_null(9)) {
    page.outcome = LogPage::Outcome::trimmed;
  }
  return page;
}

[[noreturn]] void fail_on_hole(LogId log, Sequence at) {
  throw FormatError(fmt::format("the log of column {} lacks sequence {}; run `freshetctl reindex` to rebuild it",
                                raw(log.column), raw(at)));
}

}  // namespace

LogRows read_rows(pg::Connection& connection, LogId log, Sequence from, Sequence to) {
  LogRows rows;
  for (const pg::Row& row :
       connection.exec(embedded::searchdb_sql_log_rows_sql, {raw(log.generation), raw(log.column), raw(from), raw(to)},
                       pg::Format::binary)) {
    const auto first = static_cast<Sequence>(row.integer(0));
    if (first > from) {
      fail_on_hole(log, from);
    }
    rows.batches.push_back({log.column, first, decode_block(row.view(2))});
    rows.appends.push_back(row.integer(3));
    rows.weight = row.integer(1);
    from = rows.batches.back().next();
  }
  return rows;
}

LogPage read_log(pg::Connection& connection, LogId log, const LogPlace& from) {
  LogPage page = read_head(connection, log, from);
  if (page.outcome != LogPage::Outcome::read || from.next == page.head) {
    return page;
  }
  page.batches = read_rows(connection, log, from.next).batches;
  // Later rows may be of a later epoch than the page says.
  std::erase_if(page.batches, [&](const Batch& batch) { return batch.first >= page.head; });
  if (page.batches.empty()) {
    page.outcome = LogPage::Outcome::trimmed;
  }
  return page;
}

std::optional<LogPlace> load_column(pg::Connection& connection, LogId log,
                                    const std::function<void(const UpdateList&)>& take_base,
                                    const std::function<void(const Batch&)>& take_tail) {
  // The timeout keeps a frozen node's snapshot from holding back vacuum for good.
  pg::Transaction snapshot(
      connection,
      "begin isolation level repeatable read read only; set local idle_in_transaction_session_timeout = '1min'");
  const LogPage head = read_head(connection, log, {});
  if (head.outcome == LogPage::Outcome::retired) {
    return std::nullopt;
  }
  std::string after;
  for (std::vector<Chunk> chunks; !(chunks = read_chunks(connection, log, after, kChunksPerRead)).empty();) {
    for (const Chunk& chunk : chunks) {
      take_base(chunk.documents);
    }
    after = chunks.back().last_key;
  }
  Sequence next = read_folded(connection, log);
  while (next < head.head) {
    const LogRows rows = read_rows(connection, log, next);
    if (rows.batches.empty()) {
      fail_on_hole(log, next);
    }
    // A tail of single bids goes to the sink in bulk.
    Batch joined{log.column, next};
    for (const Batch& batch : rows.batches) {
      for (std::size_t i = 0; i < batch.updates.size(); ++i) {
        joined.updates.push_back(batch.updates[i]);
      }
    }
    take_tail(joined);
    next = joined.next();
  }
  snapshot.commit();
  return LogPlace{next, head.lease.epoch};
}

}  // namespace freshet::searchdb
