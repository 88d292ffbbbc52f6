#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "searchnode/execute/boost.h"
#include "searchnode/execute/text/text_matcher.h"
#include "searchnode/execute/vectors/neighbour_matcher.h"
#include "searchnode/index/filtering/condition.h"

namespace freshet::execute {

/// What decides matching and scoring in every segment. The query must outlive it.
class MatchRules {
 public:
  struct Pinned {};

  /// For all documents but the query's pins.
  MatchRules(const index::ReadView& view, const ColumnQuery& query);
  /// For those, with the filters of `others`, which must outlive it.
  MatchRules(const MatchRules& others, Pinned);
  MatchRules(const MatchRules&) = delete;

  const Collection& collection;
  const ColumnQuery& query;
  /// The filter and the expiry, to which a caller may add refines.
  std::vector<const Filter*> filters;
  std::optional<NeighbourRules> neighbours;  ///< empty where `pinned`
  const bool pinned = false;

 private:
  Filter unexpired_;
  Filter unpinned_;
};

/// A query's text, filters and boost in one segment. All that it is given must outlive it.
class SegmentQuery {
 public:
  SegmentQuery(const Segment& segment, const MatchRules& rules, Deadline& deadline);

  const Segment& segment() const { return segment_; }
  const MatchRules& rules() const { return rules_; }
  Deadline& deadline() const { return deadline_; }
  bool is_pinned() const { return rules_.pinned; }
  TextMatcher& text() { return text_; }
  const index::Condition& condition() const { return condition_; }
  /// No more documents match.
  std::size_t estimate() const { return std::min(cost(), condition_.estimate); }
  /// Null unless the query has neighbours. No shortcut knows of those.
  NeighbourMatcher* neighbours() { return neighbours_.get(); }

  /// Whose `list` gave some documents.
  enum class Origin { neither, text, filter };
  /// Moves the live matches to the front. At most `kRunSize`, and ascending unless the query has neither clauses nor
  /// neighbours.
  std::span<DocId> keep(std::span<DocId> docs, Origin origin = Origin::neither);
  /// Of matches.
  void score(Docs docs, Precision precision, double* scores);

 private:
  std::size_t cost() const { return neighbours_ ? neighbours_->cost() : text_.cost(); }

  const Segment& segment_;
  const MatchRules& rules_;
  Deadline& deadline_;
  TextMatcher text_;
  std::unique_ptr<NeighbourMatcher> neighbours_;
  index::Condition condition_;
  CompiledConditions boost_conditions_;
};

/// A segment's matches, in runs that ascend. It draws candidates from the text, from the filter or from all documents,
/// whichever has the fewest. Runs begin short and grow, so that a caller that stops early has paid little.
class Matches {
 public:
  /// `wanted` is how many the caller is likely to need.
  Matches(SegmentQuery& query, DocId from, std::size_t wanted);

  bool done() const { return taken_ == window_.size() && next_ == query_.segment().size(); }
  /// No document before this one is still to come.
  DocId position() const { return taken_ < window_.size() ? window_[taken_] : next_; }
  /// May be empty, and may leave out matches with fewer than `floor` points. Valid until the next call.
  std::span<DocId> next(Points floor = 0);

 private:
  SegmentQuery& query_;
  SegmentQuery::Origin origin_ = SegmentQuery::Origin::neither;
  std::size_t stride_;
  DocId next_;  ///< where the next window begins
  std::vector<DocId> window_;
  std::size_t taken_ = 0;
};

}  // namespace freshet::execute
