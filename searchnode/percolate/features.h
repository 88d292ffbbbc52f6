#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/schema/update.h"
#include "searchnode/percolate/query_index.h"
#include "searchnode/query/filter.h"
#include "searchnode/rewrite/expansions.h"

namespace freshet::percolate {

struct DocumentFeatures {
  std::vector<Feature> all;          ///< distinct
  std::vector<std::uint64_t> stems;  ///< the whole hashes of its terms' stems, sorted
};

/// Says what documents have and what queries need, in features. A query is read as if every word were in some document,
/// so its needs hold whatever comes to be indexed. The collection and the synonyms must outlive it. Not thread-safe.
class FeatureExtractor {
 public:
  /// `fields` are those that queries search.
  FeatureExtractor(const Collection& collection, std::vector<FieldIndex> fields, const rewrite::Synonyms& synonyms);

  /// They serve the needs that were given until now.
  DocumentFeatures features_of(const Update& document) const;

  /// For a request without typos, of all words or any. Throws `TextLimitError`.
  Needs needs_of(const rewrite::TextRequest& request);
  Needs needs_of(const Filter& filter) const;

  /// True if the request is plain words and the document has their stems. Otherwise it may still match.
  bool has_typed_words(const rewrite::TextRequest& request, const DocumentFeatures& document) const;

 private:
  void add_terms(const Field& field, const Value& value, DocumentFeatures& features) const;
  TermStats as_if_all_existed(const TermStatsRequest& request) const;
  void add_splits(std::uint32_t lookup, std::string_view word, TermStats& stats) const;
  void add_expansion(const rewrite::Expansion& expansion, std::vector<Feature>& clause);
  void add_stems(std::string_view before, std::string_view term, std::vector<Feature>& clause) const;

  const Collection& collection_;
  std::vector<FieldIndex> fields_;
  rewrite::SearchedFields searched_;
  std::vector<std::string> languages_;
  const rewrite::Synonyms& synonyms_;
  bool needs_prefixes_ = false;
};

}  // namespace freshet::percolate
