#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "searchnode/query/term_stats.h"
#include "searchnode/rewrite/text_request.h"

namespace freshet::rewrite {

struct Suggestion {
  std::string text;         ///< the whole query, with its last word completed
  std::uint64_t count = 0;  ///< the documents that have the completed word and match the words before it

  bool operator==(const Suggestion&) const = default;
};

/// Completes the last word of what is being typed. Holds no socket:
///
/// 1. Plan `context()`, the words before the last, with a `TextPlanner`.
/// 2. Ask `stats_request()` of lexicons that are restricted to that plan, the request's filter and unexpired documents.
/// 3. Give the merged answer to `suggestions`.
class Suggester {
 public:
  /// Throws `TextLimitError`.
  explicit Suggester(const TextRequest& request);

  const TextRequest& context() const { return context_; }
  const TermStatsRequest& stats_request() const { return stats_request_; }
  /// The most frequent first, ties by text.
  std::vector<Suggestion> suggestions(const TermStats& merged, std::size_t limit) const;

 private:
  TextRequest context_;
  TermStatsRequest stats_request_;
  std::string lead_;                        ///< what stands before the word that is completed
  std::vector<std::string> earlier_terms_;  ///< never offered again
};

}  // namespace freshet::rewrite
