#include "feeder/capture/feed/scan.h"

#include <algorithm>
#include <utility>

namespace freshet::capture {

void Scan::request(WallTime fresh_until) {
  if (!state_.scanning) {
    state_ = {.sweep = true, .fresh_until = fresh_until};
    return;
  }
  state_.fresh_until = std::min(state_.fresh_until, fresh_until);
  if (!has_begun()) {
    state_.sweep = true;
  } else if (!state_.again) {
    state_.again = true;
    again_fresh_until_ = fresh_until;
  } else if (again_fresh_until_) {
    again_fresh_until_ = std::min(*again_fresh_until_, fresh_until);
  }
}

Scan::Step Scan::next(pg::Connection& search, std::size_t limit) {
  reading_ = true;
  if (!sweeping_) return [page = Page{state_.after, limit}](Source& source) { return source.scan(page); };
  if (!unswept_) unswept_ = sweeping_->next(search);
  std::vector<Key> keys = unswept_.value_or(std::vector<Key>());
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  return [keys = std::move(keys)](Source& source) { return Source::Chunk{source.vanished(keys), std::nullopt}; };
}

void Scan::advance(const Source::Chunk& chunk) {
  reading_ = false;
  if (sweeping_) {
    if (!std::exchange(unswept_, std::nullopt)) finish();
    return;
  }
  state_.rows += std::ssize(chunk.documents);
  if (chunk.next) {
    state_.after = chunk.next;
  } else if (state_.sweep) {
    sweeping_.emplace(generation_, collection_);
  } else {
    finish();
  }
}

void Scan::finish() {
  sweeping_.reset();
  if (state_.again) {
    state_ = {.sweep = true, .fresh_until = again_fresh_until_.value_or(state_.fresh_until)};
  } else {
    state_ = {.scanning = false, .rows = state_.rows};
  }
  again_fresh_until_.reset();
}

}  // namespace freshet::capture
