#include "searchnode/percolate/single_document.h"

#include <array>

#include "common/schema/keyword.h"
#include "searchnode/execute/collect_term_stats.h"
#include "searchnode/execute/search.h"
#include "searchnode/index/column_state.h"
#include "searchnode/index/filtering/condition.h"
#include "searchnode/rewrite/text_planner.h"

namespace freshet::percolate {

const index::ReadView& SingleDocument::view() {
  if (view_) return *view_;
  const auto state = std::make_shared<index::ColumnState>(empty_);
  const Collection& collection = state->generation->schema.collections[document_.collection];
  Update as_indexed = document_;
  normalize_keywords(collection, as_indexed);
  state->collections[document_.collection].edit().segments.emplace_back(
      index::Segment(collection, std::array<const Update*, 1>{&as_indexed}, index::kNoDoc));
  return view_.emplace(state);
}

bool SingleDocument::passes(const Filter& filter) {
  if (filter.passes_all()) return true;
  std::array<index::DocId, 1> docs{};
  const index::Segment& segment = *view().state(document_.collection).segments.front();
  return index::Condition::of(segment, std::array{&filter}).keep(docs) > 0;
}

bool SingleDocument::matches(const rewrite::TextRequest& request, const rewrite::Synonyms& synonyms) {
  ColumnQuery query{.collection = document_.collection, .limit = 0};
  rewrite::TextPlanner planner(view().collection(query.collection), synonyms, request);
  while (const TermStatsRequest* wanted = planner.stats_request()) {
    planner.accept(execute::collect_term_stats(*wanted, view(), query));
  }
  query.text = planner.plan();
  std::erase_if(query.text.clauses, [](const TextPlan::Clause& one) { return one.role == TextPlan::Role::bonus; });
  return execute::search(view(), query).total > 0;
}

}  // namespace freshet::percolate
