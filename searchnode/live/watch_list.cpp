#include "searchnode/live/watch_list.h"

#include <algorithm>
#include <utility>

namespace freshet::live {

void WatchList::add(WatchId id, ColumnRequestPtr request, Sequence since) {
  remove(id);
  const bool plans = only_plans(*request);
  watches_[id] = {std::move(request), since, plans};
  newcomers_.push_back(id);
  if (plans) undrifted_.insert(id);
}

void WatchList::remove(WatchId id) {
  watches_.erase(id);
  by_matches_.remove(id);
  by_words_.remove(id);
  undrifted_.erase(id);
}

Verdicts WatchList::advance(const RecentChanges& changes) {
  Verdicts verdicts;
  const auto lose_track_of = [&](WatchId id, Sequence vouched) {
    if (vouched < changes.from) verdicts.touched.push_back(id);
  };
  if (next_ < changes.from) {
    for (const auto& [id, watch] : watches_) lose_track_of(id, watch.since);
  } else {
    for (const WatchId id : newcomers_) {
      if (const auto found = watches_.find(id); found != watches_.end()) lose_track_of(id, found->second.since);
    }
  }
  for (const WatchId id : verdicts.touched) remove(id);

  std::vector<WatchId> entered;
  for (const WatchId id : std::exchange(newcomers_, {})) {
    for (const RecentChanges::Step& step : changes.steps) {
      if (step.next <= next_) judge(id, step, verdicts);
    }
    const auto found = watches_.find(id);
    if (found == watches_.end()) continue;
    // Its response may have come from a replica that is ahead of this one.
    const bool is_ahead = found->second.since > changes.next;
    (is_ahead ? newcomers_ : entered).push_back(id);
    if (!is_ahead) enter(id, found->second, *changes.view);
  }
  for (const RecentChanges::Step& step : changes.steps) {
    if (step.next > next_) look_up(step, verdicts);
  }
  for (const WatchId id : entered) {
    const auto found = watches_.find(id);
    if (found != watches_.end() && changes.hide_state_from(*found->second.request, found->second.since))
      verdicts.drifted.push_back(id);
  }
  next_ = changes.next;
  return verdicts;
}

void WatchList::enter(WatchId id, const Watch& watch, const index::ReadView& view) {
  for (const TaskPtr& task : watch.request->tasks) {
    const ColumnQuery& query = task->query;
    const FieldMask read = fields_read(*task, view.collection(query.collection));
    if (!task->stats_request) {
      enter_search(id, *task, read, view);
    } else if (!watch.only_plans) {
      by_matches_.add(id, query.collection, read, {{}});
    } else {
      by_words_.add(id, query.collection, index::kWholeDocument, stems_asked_about(*task, view));
      if (!counts_all(query)) by_matches_.add(id, query.collection, read, anchors_of(query, view));
    }
  }
}

// A change can alter the hits only near the top of the order, and the counts only by the fields that those read.
void WatchList::enter_search(WatchId id, const Task& task, FieldMask read, const index::ReadView& view) {
  const ColumnQuery& query = task.query;
  const Collection& collection = view.collection(query.collection);
  Anchors anchors = anchors_of(query, view);
  if (const std::optional<FieldRange> range = range_of_hits(task, collection)) {
    if (const FieldMask counted = fields_counted(query, collection))
      by_matches_.add(id, query.collection, counted, anchors);
    for (Anchor& anchor : anchors) anchor.range = range;
  }
  by_matches_.add(id, query.collection, read, anchors);
}

void WatchList::look_up(const RecentChanges::Step& step, Verdicts& verdicts) {
  std::vector<WatchId> candidates;
  for (const CollectionIndex collection : step.changes->collections()) {
    const std::vector<DocRef> docs = step.changes->documents(collection);
    by_matches_.find(collection, docs, candidates);
    if (step.changes->changes_text(collection)) {
      by_words_.find(collection, docs, candidates);
      candidates.insert(candidates.end(), undrifted_.begin(), undrifted_.end());
    }
  }
  std::ranges::sort(candidates);
  candidates.erase(std::ranges::unique(candidates).begin(), candidates.end());
  for (const WatchId id : candidates) judge(id, step, verdicts);
}

void WatchList::judge(WatchId id, const RecentChanges::Step& step, Verdicts& verdicts) {
  const auto found = watches_.find(id);
  if (found == watches_.end() || step.next <= found->second.since) return;
  const Watch& watch = found->second;
  ++tests_;
  if (watch.only_plans ? changes_forms(*step.changes, *watch.request) : touches(*step.changes, *watch.request)) {
    verdicts.touched.push_back(id);
    remove(id);
  } else if (undrifted_.contains(id) && touches(*step.changes, *watch.request)) {
    verdicts.drifted.push_back(id);
    undrifted_.erase(id);
    by_matches_.remove(id);
  }
}

}  // namespace freshet::live
