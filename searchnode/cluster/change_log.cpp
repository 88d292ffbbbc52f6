#include "searchnode/cluster/change_log.h"

#include <algorithm>

#include "searchnode/query/exchange/serve.h"

namespace freshet::cluster {
namespace {

constexpr auto kChangesKept = std::chrono::milliseconds(500);
constexpr auto kChangesIdle = std::chrono::seconds(2);

}  // namespace

bool RecentChanges::touch(const query::ColumnRequest& request, Sequence since) const {
  return since < from ||
         std::ranges::any_of(
             steps, [&](const Step& step) { return step.next > since && query::touches(*step.changes, request); });
}

RecentChanges ChangeLog::cut(const std::shared_ptr<const ColumnIndex>& index, TimePoint now) {
  const std::scoped_lock lock(mutex_);
  asked_at_ = now;
  if (index_.lock() != index) {
    reset();
    index_ = index;
  }
  while (!cut_at_.empty() && now - cut_at_.front() > kChangesKept) {
    recent_.from = recent_.steps.front().next;
    recent_.steps.erase(recent_.steps.begin());
    cut_at_.pop_front();
  }
  ReadView view = index->read();
  if (view_ && view.next() == view_->next()) return recent_;

  if (const auto keys = view_ ? index->changed_keys(view_->next(), view.next()) : std::nullopt) {
    recent_.steps.push_back({view.next(), std::make_shared<const ChangeSet>(*view_, view, *keys)});
    cut_at_.push_back(now);
  } else {
    reset();
    recent_.from = view.next();
  }
  recent_.next = view.next();
  view_ = std::move(view);
  return recent_;
}

void ChangeLog::expire(TimePoint now) {
  const std::scoped_lock lock(mutex_);
  if (now - asked_at_ > kChangesIdle) reset();
}

void ChangeLog::clear() {
  const std::scoped_lock lock(mutex_);
  reset();
}

void ChangeLog::reset() {
  view_.reset();
  recent_ = {};
  cut_at_.clear();
}

}  // namespace freshet::cluster
