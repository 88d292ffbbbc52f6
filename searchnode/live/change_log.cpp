#include "searchnode/live/change_log.h"

#include <algorithm>

namespace freshet::live {
namespace {

constexpr auto kChangesKept = std::chrono::milliseconds(500);
constexpr auto kChangesIdle = std::chrono::seconds(2);

}  // namespace

bool RecentChanges::touch(const ColumnRequest& request, Sequence since) const {
  return since < from ||
         std::ranges::any_of(
             steps, [&](const Step& step) { return step.next > since && touches(*step.changes, request); });
}

bool RecentChanges::hide_state_from(const ColumnRequest& request, Sequence since) const {
  return std::ranges::any_of(steps, [&](const Step& step) { return hides_state_from(*step.changes, request, since); });
}

RecentChanges ChangeLog::cut(const std::shared_ptr<const index::ColumnIndex>& index, TimePoint now) {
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
  index::ReadView view = index->read();
  if (recent_.view && view.next() == recent_.view->next()) return recent_;

  if (const auto keys = recent_.view ? index->changed_keys(recent_.view->next(), view.next()) : std::nullopt) {
    recent_.steps.push_back({view.next(), std::make_shared<const ChangeSet>(*recent_.view, view, *keys)});
    cut_at_.push_back(now);
  } else {
    reset();
    recent_.from = view.next();
  }
  recent_.next = view.next();
  recent_.view = std::move(view);
  return recent_;
}

bool ChangeLog::is_idle(TimePoint now) const {
  return now - asked_at_ > kChangesIdle;
}

void ChangeLog::reset() {
  recent_ = {};
  cut_at_.clear();
}

}  // namespace freshet::live
