#pragma once

#include <span>
#include <vector>

#include "common/schema/update.h"
#include "searchnode/query/term_stats.h"
#include "searchnode/query/text_plan.h"
#include "searchnode/rewrite/text_request.h"

namespace freshet::rewrite {

/// Plans a search for documents that resemble one: any of its most telling terms. Takes one round. Leaving the
/// document itself out of the hits is the caller's business. `collection` must outlive it.
class LikePlanner {
 public:
  /// Reads those of `document`'s values that are in `fields`, the text fields to search.
  LikePlanner(const Collection& collection, std::vector<FieldIndex> fields, std::span<const FieldValue> document,
              std::vector<FieldWeight> weights = {});

  const TermStatsRequest& stats_request() const { return stats_request_; }
  TextPlan plan(const TermStats& merged) const;

 private:
  const Collection* collection_;
  std::vector<FieldWeight> weights_;
  TermStatsRequest stats_request_;
  std::vector<double> prominence_;  ///< of each lookup's term in the document
};

}  // namespace freshet::rewrite
