#pragma once

#include <memory>

#include "searchnode/query/term_stats.h"
#include "searchnode/query/text_plan.h"
#include "searchnode/rewrite/interpretation.h"
#include "searchnode/rewrite/plan_notes.h"
#include "searchnode/rewrite/synonyms.h"
#include "searchnode/rewrite/text_request.h"

namespace freshet::rewrite {

/// Turns `q` into a plan that every column runs alike. Holds no socket:
///
///     while (const TermStatsRequest* request = planner.stats_request()) {
///       planner.accept(/* every column's collect_term_stats(*request, ...), merged */);
///     }
///     TextPlan plan = planner.plan();
///
/// A blank `q` takes no round, known words take one, and others a few more. Not thread-safe, but it may move
/// between threads. `collection` and `synonyms` must outlive it.
class TextPlanner {
 public:
  /// Throws `TextLimitError`.
  TextPlanner(const Collection& collection, const Synonyms& synonyms, const TextRequest& request);
  TextPlanner(TextPlanner&&) noexcept;
  TextPlanner& operator=(TextPlanner&&) noexcept;
  ~TextPlanner();

  /// What to ask of every column now, valid until `accept`. Null once the plan can be made.
  const TermStatsRequest* stats_request() const;
  void accept(TermStats merged);
  TextPlan plan() const;

  /// With `WordMatch::relax`: whether the caller must try the plan, and call `relax` if it finds nothing. After the
  /// last attempt, the plan is that of all words again.
  bool is_on_trial() const;
  void relax();
  /// Of the present plan.
  Interpretation interpretation() const;
  PlanNotes notes() const;

 private:
  class Rounds;
  std::unique_ptr<Rounds> rounds_;
};

}  // namespace freshet::rewrite
