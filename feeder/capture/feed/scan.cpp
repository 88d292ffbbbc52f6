#include "feeder/capture/feed/scan.h"

#include <algorithm>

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

std::vector<Document> Scan::next(Source& source, pg::Connection& search, std::size_t limit) {
  if (sweeping_) return sweep(source, search);
  Source::Chunk chunk = source.scan({state_.after, limit});
  state_.rows += std::ssize(chunk.documents);
  if (chunk.next) {
    state_.after = std::move(chunk.next);
  } else if (state_.sweep) {
    sweeping_.emplace(generation_, collection_);
  } else {
    finish();
  }
  return std::move(chunk.documents);
}

std::vector<Document> Scan::sweep(Source& source, pg::Connection& search) {
  if (unswept_.empty()) {
    std::optional<std::vector<Key>> keys = sweeping_->next(search);
    if (!keys) {
      finish();
      return {};
    }
    unswept_ = std::move(*keys);
    std::ranges::sort(unswept_);
    unswept_.erase(std::ranges::unique(unswept_).begin(), unswept_.end());
  }
  std::vector<Document> gone = source.vanished(unswept_);
  unswept_.clear();
  return gone;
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
