#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "searchnode/query/term_stats.h"

namespace freshet::rewrite {

using FoundTerms = std::span<const FoundTerm>;

/// What the columns have said so far, and what is yet to be asked. Planning code simply looks up what it needs, and is
/// run again once the lookups that missed have been answered. Not thread-safe.
class TermStatsCache {
 public:
  explicit TermStatsCache(std::vector<FieldIndex> fields) : stats_request_{.fields = std::move(fields)} {}

  /// Empty until the lookup is answered. What it finds is valid as long as this object.
  FoundTerms find(TermLookup::Kind kind, std::string_view text);

  /// The terms of both, each once and in the order of one lookup's.
  FoundTerms unite(FoundTerms a, FoundTerms b);

  /// The lookups that missed, or null.
  const TermStatsRequest* stats_request() const { return stats_request_.lookups.empty() ? nullptr : &stats_request_; }
  void accept(TermStats merged);

  const std::vector<FieldIndex>& fields() const { return stats_request_.fields; }
  /// The first answer, for the sizes of the collection and its fields. Null before it.
  const TermStats* sizes() const { return answers_.empty() ? nullptr : &answers_.front(); }

 private:
  struct Answered {
    TermLookup lookup;
    FoundTerms found_terms;
  };

  TermStatsRequest stats_request_;
  std::vector<Answered> answered_;
  std::vector<TermStats> answers_;
  std::vector<std::vector<FoundTerm>> unions_;
};

/// Those of one lookup's terms that are in `field`.
FoundTerms in_field(FoundTerms found_terms, FieldIndex field);

/// How many documents have any of the terms, estimated as the sum in the field where that is greatest. One figure
/// for all fields keeps a word that is rare only in titles from outweighing the others.
std::uint64_t doc_freq(FoundTerms found_terms);

}  // namespace freshet::rewrite
