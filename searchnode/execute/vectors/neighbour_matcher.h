#pragma once

#include <optional>
#include <vector>

#include "searchnode/execute/text/text_matcher.h"
#include "searchnode/query/column_query.h"

namespace freshet::execute {

/// What all segments need of a query that has `neighbours`. The query must outlive it.
struct NeighbourRules {
  explicit NeighbourRules(const ColumnQuery& query);

  const std::vector<Neighbour>& neighbours;
  std::vector<std::uint64_t> hashes;  ///< of their keys
  TextPlan scoring;
  TextPlan exclusions;
};

/// Adds a segment's neighbours to the matches of the words, or takes their place if there are none. All that it is
/// given must outlive it. Documents ascend, and are at most `kRunSize`.
class NeighbourMatcher {
 public:
  NeighbourMatcher(const Segment& segment, const NeighbourRules& rules, TextMatcher& text, Deadline& deadline);

  /// No more documents match.
  std::size_t cost() const { return docs_.size() + (text_.has_words() ? text_.cost() : 0); }
  /// Replaces `out` with candidates, among which are all matches.
  void list(std::vector<DocId>& out);
  /// Moves the matches to the front, and counts them.
  std::size_t keep(std::span<DocId> docs);
  void score(Docs docs, Precision precision, double* scores);

 private:
  bool words_may_match() const { return text_.has_words() && text_.cost() != 0; }

  const Segment& segment_;
  const NeighbourRules& rules_;
  TextMatcher& text_;
  Deadline& deadline_;
  std::optional<TextMatcher> scoring_;            ///< made when a score is first needed
  std::vector<DocId> docs_;                       ///< ascending
  std::vector<std::pair<DocId, double>> scores_;  ///< the same, and those that a word excludes
};

}  // namespace freshet::execute
