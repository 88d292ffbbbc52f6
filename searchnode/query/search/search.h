#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "searchnode/query/exchange/messages.h"
#include "searchnode/query/plan/like_planner.h"
#include "searchnode/query/plan/text_planner.h"
#include "searchnode/query/request/access.h"

namespace freshet::query {

inline constexpr std::uint32_t kMaxLimit = 1000;
inline constexpr std::uint32_t kMaxOffset = 100'000;

/// A search, checked against its collection, in whichever protocol it came.
struct SearchSpec {
  TextRequest text;
  std::optional<Key> like;       ///< takes the place of `text.q`
  std::optional<TextPlan> plan;  ///< from a cursor; takes the place of both
  ColumnQuery query;             ///< as if there were one column, and without its text; `sort` is not empty
  std::uint32_t offset = 0;
};

struct SearchResult {
  std::vector<Hit> hits;
  bool more = false;  ///< there is a hit after the last
  std::uint64_t total = 0;
  std::vector<FacetResult> facets;
};

/// Takes one search through its rounds across the columns:
///
/// 1. For `like`, read that document.
/// 2. Gather the statistics of the words from all columns, so that all score alike.
/// 3. For a deep offset, find where the page begins, without reading documents.
/// 4. Ask for the page. Hits, documents, total and facets all come from this one read of each column.
///
/// It holds no socket, and `access` must outlive it. Every method may throw `QueryError` or `TextLimitError`.
class Search {
 public:
  Search(const Access& access, SearchSpec spec);

  /// What to ask of every column now. Null once the result is complete.
  TaskPtr next_task();
  /// Takes the replies to that task, one for each column that answered, and may empty them.
  void accept(std::span<Reply> replies);

  // Once complete:

  const SearchResult& result() const { return result_; }
  /// What the columns were asked. Its first facets are those of the spec, in their order.
  const ColumnQuery& query() const { return asked_->query; }

 private:
  enum class Stage { reading_liked, weighing_liked, planning, seeking, paging, done };

  void continue_planning();
  void start_with(TextPlan plan);
  void start_seeking();
  void start_paging();
  void accept_liked(std::span<Reply> replies);
  void accept_hits(std::span<Reply> replies);

  const Access& access_;
  SearchSpec spec_;
  Stage stage_ = Stage::planning;
  std::optional<TextPlanner> planner_;
  std::optional<LikePlanner> like_planner_;
  std::vector<FacetQuery> facets_;  ///< as the answer needs them, which is not how several columns are asked
  std::uint32_t limit_;
  TaskPtr asked_;
  SearchResult result_;
};

/// The task that asks `question` of the documents that match `scope`, and the sum of the replies to it.
TaskPtr lexicon_task(ColumnQuery scope, const LexiconQuestion& question);
LexiconAnswer merge_answers(const LexiconQuestion& question, std::span<Reply> replies);

}  // namespace freshet::query
