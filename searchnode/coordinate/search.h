#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "searchnode/execute/deadline.h"
#include "searchnode/parse/scoped_collection.h"
#include "searchnode/parse/search_spec.h"
#include "searchnode/query/messages.h"
#include "searchnode/rewrite/like_planner.h"
#include "searchnode/rewrite/text_planner.h"

namespace freshet::coordinate {

struct SearchResult {
  std::vector<Hit> hits;
  bool more = false;  ///< there is a hit after the last
  std::uint64_t total = 0;
  std::vector<FacetResult> facets;
  std::vector<AggregateResult> aggregates;
  rewrite::Interpretation interpretation;  ///< empty if the plan came from a cursor
  rewrite::PlanNotes notes;                ///< if the spec wants them, and has a `q`
};

/// Takes one search through its rounds across the columns:
///
/// 1. For `like`, read that document.
/// 2. Gather the statistics of the words from all columns, so that all score alike. With `match=relax`, try plans
///    until one finds something.
/// 3. For meaning, find the neighbours in all columns; beside words, first the best score by those.
/// 4. For a deep offset, find where the page begins, without reading documents.
/// 5. Ask for the page. Hits, documents, total and facets all come from this one read of each column.
/// 6. If the page's groups may span columns, ask all for their details.
///
/// It holds no socket, and `scoped` must outlive it. Every method may throw `QueryError` or `TextLimitError`.
class Search {
 public:
  Search(const parse::ScopedCollection& scoped, parse::SearchSpec spec);

  /// What to ask of every column now. Null once the result is complete.
  TaskPtr next_task();
  /// Takes the replies to that task, one for each column that answered, and may empty them.
  void accept(std::span<TaskResult> replies, execute::Deadline& deadline);

  // Once complete:

  const SearchResult& result() const { return result_; }
  std::span<const parse::FiredRule> rules() const { return spec_.rules; }
  /// What the columns were asked. Its first facets are those of the spec, in their order.
  const ColumnQuery& query() const { return paged_->query; }
  const std::optional<parse::Meaning>& meaning() const { return spec_.meaning; }

 private:
  enum class Stage {
    reading_liked,
    weighing_liked,
    planning,
    trying,
    weighing_words,
    finding_near,
    seeking,
    paging,
    describing,
    done
  };

  /// Whether it groups by the collection's `distinct`.
  bool is_distinct() const;
  void continue_planning();
  void start_with_planned();
  void start_with(TextPlan plan);
  void start_matching();
  void start_seeking();
  void start_paging();
  void accept_liked(std::span<TaskResult> replies);
  void accept_hits(std::span<TaskResult> replies, execute::Deadline& deadline);
  void start_describing();

  // In search_meaning.cpp.
  bool uses_meaning() const { return spec_.meaning && spec_.meaning->is_used(); }
  bool uses_only_meaning() const { return uses_meaning() && spec_.meaning->blend.share == 1; }
  void take_liked_vector(const Value& value);
  void start_weighing_words();
  void accept_best_words(std::span<const TaskResult> replies);
  void start_finding_near();
  void accept_neighbours(std::span<TaskResult> replies);

  const parse::ScopedCollection& scoped_;
  parse::SearchSpec spec_;
  Stage stage_ = Stage::planning;
  std::optional<rewrite::TextPlanner> planner_;
  std::optional<rewrite::LikePlanner> like_planner_;
  std::vector<FacetQuery> facets_;  ///< as the answer needs them, which is not how several columns are asked
  Grouping details_;                ///< what is wanted of each group
  std::uint32_t limit_;
  double best_words_ = 0;
  TaskPtr asked_;
  TaskPtr paged_;
  SearchResult result_;
};

/// The task that asks `stats_request` of the documents that match `scope`, and the sum of the replies to it.
TaskPtr term_stats_task(ColumnQuery scope, const TermStatsRequest& stats_request);
TermStats merge_term_stats(const TermStatsRequest& stats_request, std::span<TaskResult> replies);

}  // namespace freshet::coordinate
