#pragma once

#include <vector>

#include "searchnode/execute/boost.h"
#include "searchnode/execute/field_reader.h"
#include "searchnode/query/column_query.h"

namespace freshet::execute {

/// A match that may become a hit.
struct Candidate {
  /// Its leading sort value, abbreviated so that it compares across segments: a lesser rank comes first, and equal
  /// ranks decide nothing. Most matches are turned away by this one number.
  std::int64_t rank = 0;
  double score = 0;  ///< if the order uses it
  DocAddress address;
  std::uint32_t group = 0;  ///< only `TopHits` sets it
};

/// A query's order over the documents of one view. Both must outlive it.
class HitOrder {
 public:
  HitOrder(const ReadView& view, const ColumnQuery& query);

  bool uses_score() const { return uses_score_; }
  /// The first sort key in which documents can differ; the document's key, ascending, if there is none.
  const SortKey& lead() const { return *keys_.front().key; }
  bool has_one_key() const { return keys_.size() == 1; }
  /// Whether documents come in the order of their keys, ascending.
  bool follows_keys() const;
  /// The value of the leading key at a position.
  ScalarView lead_value(const SortPosition& position) const { return value_at(position, keys_.front()); }

  std::int64_t rank_of(const ScalarView& lead) const;
  /// `scores` is read only if the score leads.
  void find_ranks(std::uint32_t segment, Docs docs, const double* scores, std::int64_t* ranks) const;

  bool precedes(const Candidate& a, const Candidate& b) const {
    return a.rank != b.rank ? a.rank < b.rank : precedes_in_tie(a, b);
  }
  /// Whether it comes after the query's `after`, if there is one.
  bool is_unseen(const Candidate& candidate) const {
    return after_ == nullptr ||
           (candidate.rank != after_rank_ ? candidate.rank > after_rank_ : follows_in_tie(candidate));
  }
  /// The candidate has its score.
  SortPosition position_of(const Candidate& candidate) const;

 private:
  struct Key {
    const SortKey* key = nullptr;
    std::size_t place = 0;                                         ///< among the query's sort keys
    mutable std::vector<std::optional<FieldReader>> readers = {};  ///< by segment, made when first needed
  };

  const FieldReader& reader(const Key& key, std::uint32_t segment) const;
  ScalarView value_of(const Candidate& candidate, const Key& key) const;
  ScalarView value_at(const SortPosition& position, const Key& key) const;
  std::string_view key_of(const Candidate& candidate) const;
  bool precedes_in_tie(const Candidate& a, const Candidate& b) const;
  bool follows_in_tie(const Candidate& candidate) const;

  const Collection& collection_;
  const index::CollectionState& state_;
  std::size_t places_;
  std::vector<Key> keys_;  ///< without the score, where that is 1 throughout
  bool uses_score_ = false;
  const SortPosition* after_;
  std::int64_t after_rank_ = 0;
  mutable CompiledConditions conditions_;
};

}  // namespace freshet::execute
