#pragma once

#include <memory>

#include "searchnode/query/execute/text_plan.h"
#include "searchnode/query/plan/lexicon_question.h"
#include "searchnode/query/plan/synonyms.h"
#include "searchnode/query/plan/text_request.h"

namespace freshet {

/// Turns `q` into a plan that every column runs alike. Holds no socket:
///
///     while (const LexiconQuestion* question = planner.question()) {
///       planner.accept(/* every column's answer_question(*question, ...), merged */);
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
  const LexiconQuestion* question() const;
  void accept(LexiconAnswer merged);
  TextPlan plan() const;

 private:
  class Rounds;
  std::unique_ptr<Rounds> rounds_;
};

}  // namespace freshet
