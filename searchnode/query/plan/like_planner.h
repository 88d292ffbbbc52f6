#pragma once

#include <span>
#include <vector>

#include "common/schema/update.h"
#include "searchnode/query/execute/text_plan.h"
#include "searchnode/query/plan/lexicon_question.h"

namespace freshet {

/// Plans a search for documents that resemble one: any of its most telling terms. Takes one round. Leaving the
/// document itself out of the hits is the caller's business. `collection` must outlive it.
class LikePlanner {
 public:
  /// Reads those of `document`'s values that are in `fields`, the text fields to search.
  LikePlanner(const Collection& collection, std::vector<FieldIndex> fields, std::span<const FieldValue> document);

  const LexiconQuestion& question() const { return question_; }
  TextPlan plan(const LexiconAnswer& merged) const;

 private:
  const Collection* collection_;
  LexiconQuestion question_;
  std::vector<double> prominence_;  ///< of each probe's term in the document
};

}  // namespace freshet
