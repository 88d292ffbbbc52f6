#include "searchnode/replica/freshness.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::replica {
namespace {

WallTime collection_as_of(const Watermark& watermark, CollectionIndex collection) {
  const Stall* stall = watermark.stall_of(collection);
  return stall != nullptr ? stall->as_of : watermark.as_of;
}

const Stall* first_stall(const Watermark& watermark, const Need& need) {
  for (const CollectionIndex collection : need.collections) {
    if (const Stall* stall = watermark.stall_of(collection)) return stall;
  }
  return nullptr;
}

std::optional<Xid> first_unseen(const Watermark& watermark, const Need& need) {
  for (const Xid xid : need.after_xids) {
    const auto reflects = [&](CollectionIndex collection) { return watermark.reflects(collection, xid); };
    if (!watermark.snapshot.sees(xid) || !std::ranges::all_of(need.collections, reflects)) return xid;
  }
  return std::nullopt;
}

bool is_recent_enough(const Watermark& watermark, const Need& need) {
  if (!need.sync) return watermark.as_of >= need.not_before;
  if (!need.after_now) return !watermark.syncs || need.sync->is_answered_by(*watermark.syncs);
  return std::ranges::all_of(need.collections,
                             [&](CollectionIndex collection) { return watermark.reflects(collection, *need.sync); });
}

}  // namespace

std::optional<WallTime> vouched_as_of(const Watermark& watermark, std::span<const CollectionIndex> collections) {
  WallTime oldest = watermark.as_of;
  for (const CollectionIndex collection : collections) {
    oldest = std::min(oldest, collection_as_of(watermark, collection));
  }
  return oldest == WallTime{} ? std::nullopt : std::optional(oldest);
}

std::chrono::microseconds lag_of(WallTime as_of, WallTime now) {
  return std::max(now - as_of, std::chrono::microseconds::zero());
}

Shortfall shortfall_of(const Watermark* watermark, const Need& need, WallTime now) {
  const auto as_of = watermark != nullptr ? vouched_as_of(*watermark, need.collections) : std::nullopt;
  if (!as_of) return Shortfall::incomplete;
  if (first_unseen(*watermark, need) || !is_recent_enough(*watermark, need)) return Shortfall::before_commit;
  if (need.max_lag && std::chrono::ceil<std::chrono::milliseconds>(lag_of(*as_of, now)) > *need.max_lag) {
    return Shortfall::too_stale;
  }
  return Shortfall::none;
}

Failure explain_shortfall(const Watermark* watermark, const Need& need, Column column, WallTime now) {
  if (watermark == nullptr) return {.detail = fmt::format("column {} is still loading", raw(column))};
  const Stall* stall = first_stall(*watermark, need);
  std::string cause = stall != nullptr ? stall->reason : "";
  const std::optional<WallTime> as_of = vouched_as_of(*watermark, need.collections);
  if (!as_of) {
    return {.detail = "the feeder has not finished its first scan of the collection", .cause = std::move(cause)};
  }
  const auto lag_ms = std::chrono::ceil<std::chrono::milliseconds>(lag_of(*as_of, now)).count();
  if (const std::optional<Xid> xid = first_unseen(*watermark, need)) {
    return {Failure::Kind::timed_out,
            fmt::format("after_xid {} did not reach column {} within timeout_ms; the column is {} ms behind. Has the "
                        "transaction committed?",
                        raw(*xid), raw(column), lag_ms),
            std::move(cause), Problem::not_caught_up};
  }
  if (!is_recent_enough(*watermark, need)) {
    if (!watermark->syncs) cause = "the feeder is of a release that does not know after=now; upgrade it";
    if (cause.empty()) cause = "a feeder must be running, and this node must reach the search DB";
    return {Failure::Kind::timed_out,
            fmt::format("{} was not confirmed for column {} within timeout_ms; the column is {} ms behind",
                        need.after_now ? "after=now" : "after_xid", raw(column), lag_ms),
            std::move(cause), Problem::not_caught_up};
  }
  return {Failure::Kind::too_stale,
          fmt::format("column {} is {} ms behind, which is more than max_lag_ms", raw(column), lag_ms),
          std::move(cause)};
}

void inherit_stall_times(Watermark& watermark, const Watermark& before) {
  for (Stall& stall : watermark.stalls) {
    stall.as_of = std::max(stall.as_of, collection_as_of(before, stall.collection));
  }
}

}  // namespace freshet::replica
