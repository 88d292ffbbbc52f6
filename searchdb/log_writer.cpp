#include "searchdb/log_writer.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/pg/sql_text.h"
#include "common/runtime/error.h"
#include "searchdb/block.h"
#include "searchdb/sql/append.sql.h"
#include "searchdb/sql/log_ends.sql.h"

namespace freshet::searchdb {
namespace {

/// A large batch becomes several rows, so that readers can page.
constexpr std::size_t kRowBytes = 1 << 20;
/// What PostgreSQL spends on a row and its index entry: most of the cost of a log of single bids.
constexpr std::int64_t kRowOverhead = 120;
/// Only nodes that follow the log read the stored watermark, and each store leaves a dead row.
constexpr std::chrono::milliseconds kWatermarkInterval{50};

}  // namespace

LogWriter::LogWriter(pg::Connection& connection, Lease& lease, const Generation& generation)
    : connection_(connection), lease_(lease), generation_(generation.id) {
  connection_.require_direct("the feeder's connection to the search DB");
  const pg::Result rows = connection_.exec(embedded::searchdb_sql_log_ends_sql, {raw(generation_)}, pg::Format::binary);
  if (static_cast<std::uint32_t>(rows.size()) != generation.columns) {
    throw std::runtime_error(fmt::format("generation {} is not in the search DB", raw(generation_)));
  }
  for (const pg::Row& row : rows) {
    ends_.push_back({static_cast<Sequence>(row.integer(0)), row.integer(1)});
    progress_ = std::max(progress_, row.integer(2));
  }
  state_ = rows[0].text(3);
}

Logged LogWriter::append(std::vector<UpdateList> updates, std::optional<Watermark> watermark,
                         std::optional<std::int64_t> progress, std::optional<std::string> state) {
  invariant(updates.empty() || updates.size() == ends_.size(), "an append has a list for every column, or none");
  invariant(progress.value_or(progress_) >= progress_, "progress never falls");
  updates.resize(ends_.size());
  const bool has_rows = !std::ranges::all_of(updates, &UpdateList::empty);
  // Rows carry the progress; the mark is written only for what they cannot.
  const bool must_mark = (state && *state != state_) || (!has_rows && progress.value_or(progress_) != progress_);
  progress_ = progress.value_or(progress_);

  Logged logged{generation_, lease_.next_stamp(), {}, std::move(watermark)};
  for (std::uint32_t column = 0; column < ends_.size(); ++column) {
    logged.batches.push_back({Column{column}, ends_[column].next, std::move(updates[column])});
  }
  const TimePoint now = Clock::now();
  const bool with_watermark =
      logged.watermark && (!watermark_stored_ || now >= *watermark_stored_ + kWatermarkInterval);

  std::vector<pg::Param> params = {raw(lease_.epoch_), lease_.token_, raw(generation_), progress_};
  add_rows(logged.batches, params);
  if (with_watermark) {
    add_watermark(logged, params);
    watermark_stored_ = now;
  } else {
    params.insert(params.end(), 3, pg::Param(std::nullopt));
  }
  params.push_back(state ? pg::Param::binary(*state) : pg::Param(std::nullopt));
  params.emplace_back(must_mark || with_watermark);
  params.emplace_back(must_mark || has_rows);
  if (connection_.exec_prepared(embedded::searchdb_sql_append_sql, std::move(params)).empty()) {
    throw Deposed();
  }
  if (state) {
    state_ = std::move(*state);
  }
  return logged;
}

void LogWriter::add_rows(const std::vector<Batch>& batches, std::vector<pg::Param>& params) {
  pg::ArrayText columns, firsts, nexts, weights, starts, lengths;
  std::string blocks;
  for (const Batch& batch : batches) {
    End& end = ends_[raw(batch.column)];
    for (std::size_t from = 0, to = 0; from < batch.updates.size(); from = to) {
      std::size_t bytes = 0;
      while (to < batch.updates.size() && bytes < kRowBytes) {
        bytes += batch.updates[to++].size();
      }
      const std::string block = encode_block(batch.updates, from, to);
      end = {batch.first + to, end.weight + static_cast<std::int64_t>(bytes) + kRowOverhead};
      columns.add(std::to_string(raw(batch.column)));
      firsts.add(std::to_string(raw(batch.first + from)));
      nexts.add(std::to_string(raw(end.next)));
      weights.add(std::to_string(end.weight));
      starts.add(std::to_string(blocks.size() + 1));
      lengths.add(std::to_string(block.size()));
      blocks += block;
    }
  }
  for (const pg::ArrayText* array : {&columns, &firsts, &nexts, &weights, &starts, &lengths}) {
    params.emplace_back(array->str());
  }
  params.push_back(pg::Param::binary(std::move(blocks)));
}

void LogWriter::add_watermark(const Logged& logged, std::vector<pg::Param>& params) {
  pg::ArrayText nexts;
  for (const Batch& batch : logged.batches) {
    nexts.add(std::to_string(raw(batch.next())));
  }
  params.push_back(pg::Param::binary(encode_watermark(*logged.watermark)));
  params.emplace_back(logged.stamp.serial);
  params.emplace_back(nexts.str());
}

}  // namespace freshet::searchdb
