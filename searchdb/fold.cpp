#include "searchdb/fold.h"

#include <fmt/core.h>

#include <utility>

#include "searchdb/base.h"
#include "searchdb/block.h"
#include "searchdb/sql/finish_fold.sql.h"

namespace freshet::searchdb {
namespace {

/// A crash may undo the last of these transactions, and a frozen feeder must not hold one open.
constexpr std::string_view kBeginFoldStep =
    "begin isolation level read committed; set local synchronous_commit = off; "
    "set local idle_in_transaction_session_timeout = '10s'";

constexpr std::size_t kVacuumAfterBytes = 16 << 20;

}  // namespace

void reclaim(pg::Connection& connection, std::string_view table) {
  // Truncation would take a lock that stops appends.
  connection.script(fmt::format("vacuum (truncate false, skip_locked) freshet_search.{}", table));
}

std::uint64_t Fold::run(Sequence from, Sequence to) {
  const End end = read_tail(from, to);
  if (end.next == from || !rewrite_base()) {
    return 0;
  }
  pg::Transaction transaction(connection_, kBeginFoldStep);
  if (!claim()) {
    return 0;
  }
  connection_.exec(embedded::searchdb_sql_finish_fold_sql,
                   {raw(log_.generation), raw(log_.column), raw(end.next), end.weight, limits_.min_bytes});
  transaction.commit();
  return end.next - from;
}

Fold::End Fold::read_tail(Sequence from, Sequence to) {
  End end{from};
  while (end.next < to && tail_.memory() < static_cast<std::size_t>(limits_.max_bytes)) {
    LogRows rows = read_rows(connection_, log_, end.next, to);
    if (rows.batches.empty()) {
      break;
    }
    end = {rows.batches.back().next(), rows.weight};
    for (Batch& batch : rows.batches) {
      tail_.add(std::move(batch.updates));
    }
  }
  tail_.sort();
  return end;
}

bool Fold::rewrite_base() {
  const Tail::Emit emit = [this](std::string_view key, std::string_view document) { keep(key, document); };
  const pg::Result directory =
      connection_.exec("select last_key from freshet_search.base where generation = $1 and col = $2 order by 1",
                       {raw(log_.generation), raw(log_.column)}, pg::Format::binary);
  for (int i = 0; i < directory.size(); ++i) {
    // The last chunk also takes the keys beyond it.
    const auto last = i + 1 < directory.size() ? std::optional(directory[i].text(0)) : std::nullopt;
    if (replaced_.empty() && !tail_.touches(last)) {
      continue;
    }
    std::vector<Chunk> chunks = read_chunks(connection_, log_, i == 0 ? "" : directory[i - 1].text(0), 1);
    if (chunks.empty()) {
      return false;
    }
    tail_.merge(chunks[0].documents, last, emit);
    replaced_.push_back(std::move(chunks[0].last_key));
    // A chunk that deletions have left small absorbs the next.
    const bool small = packed_.empty() && documents_.byte_size() < limits_.chunk_bytes / 4;
    if (last && !small && !store()) {
      return false;
    }
  }
  tail_.merge({}, std::nullopt, emit);
  return store();
}

void Fold::keep(std::string_view key, std::string_view document) {
  if (documents_.byte_size() >= limits_.chunk_bytes && chunk_key(key) != last_key_) {
    pack();
  }
  documents_.push_back(document);
  last_key_ = chunk_key(key);
}

void Fold::pack() {
  if (!documents_.empty()) {
    packed_.push_back({last_key_, documents_.byte_size(), encode_block(documents_, 0, documents_.size())});
    documents_.clear();
  }
}

bool Fold::store() {
  pack();
  pg::Transaction transaction(connection_, kBeginFoldStep);
  if (!claim()) {
    return false;
  }
  for (std::string& key : std::exchange(replaced_, {})) {
    connection_.exec("delete from freshet_search.base where generation = $1 and col = $2 and last_key = $3",
                     {raw(log_.generation), raw(log_.column), pg::Param::binary(std::move(key))});
  }
  for (Packed& chunk : std::exchange(packed_, {})) {
    unvacuumed_ += chunk.block.size();
    connection_.exec(
        "insert into freshet_search.base (generation, col, bytes, last_key, documents) values ($1, $2, $3, $4, $5)",
        {raw(log_.generation), raw(log_.column), chunk.bytes, pg::Param::binary(std::move(chunk.last_key)),
         pg::Param::binary(std::move(chunk.block))});
  }
  transaction.commit();
  if (unvacuumed_ >= kVacuumAfterBytes) {
    reclaim(connection_, "base");
    unvacuumed_ = 0;
  }
  return true;
}

bool Fold::claim() {
  const pg::Result claimed = connection_.exec(
      "update freshet_search.fold set revision = revision + 1 where generation = $1 and col = $2 and revision = $3",
      {raw(log_.generation), raw(log_.column), revision_++});
  return claimed.affected() == 1;
}

}  // namespace freshet::searchdb
