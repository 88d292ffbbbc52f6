#pragma once

#include <cstdint>
#include <set>
#include <unordered_map>
#include <vector>

#include "searchnode/live/anchor_index.h"
#include "searchnode/live/change_log.h"

namespace freshet::live {

using WatchId = AnchorIndex::Id;

/// What has become of watched responses.
struct Verdicts {
  /// Their hits or counts may have changed, or a word of theirs has gained or lost a form. They are watched no more.
  std::vector<WatchId> touched;
  /// Their term statistics have moved, which changes scores a little, or they were made between two updates of some
  /// document, which seldom matters. Each is told of once, and still watched.
  std::vector<WatchId> drifted;

  bool empty() const { return touched.empty() && drifted.empty(); }
};

/// The requests to one column on whose responses a node's live searches rest. For each change it looks up those that
/// the documents may bear on, and tests only them. It holds no socket and no clock. Not thread-safe.
class WatchList {
 public:
  /// The response was made at `since`.
  void add(WatchId id, ColumnRequestPtr request, Sequence since);
  void remove(WatchId id);

  /// Judges the changes that it has not seen. Responses that it does not name hold at `changes.next`.
  Verdicts advance(const RecentChanges& changes);
  /// How many times it has tested a request against a set of changes.
  std::uint64_t tests() const { return tests_; }

 private:
  struct Watch {
    ColumnRequestPtr request;
    Sequence since{};
    bool only_plans = false;
  };

  void look_up(const RecentChanges::Step& step, Verdicts& verdicts);
  void judge(WatchId id, const RecentChanges::Step& step, Verdicts& verdicts);
  void enter(WatchId id, const Watch& watch, const index::ReadView& view);
  void enter_search(WatchId id, const Task& task, FieldMask read, const index::ReadView& view);

  std::unordered_map<WatchId, Watch> watches_;
  std::vector<WatchId> newcomers_;  ///< not yet indexed
  AnchorIndex by_matches_;
  AnchorIndex by_words_;         ///< requests for statistics, by the stems that they ask about
  std::set<WatchId> undrifted_;  ///< of those
  Sequence next_{};
  std::uint64_t tests_ = 0;
};

}  // namespace freshet::live
