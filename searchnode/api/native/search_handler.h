#pragma once

#include "searchnode/api/response/request_handler.h"
#include "searchnode/api/response/search_counter.h"
#include "searchnode/coordinate/search.h"
#include "searchnode/parse/search_request.h"

namespace freshet::api {

/// A search on Freshet's own routes.
class SearchHandler : public RequestHandler {
 public:
  SearchHandler(parse::ScopedCollection scoped, parse::SearchRequest request);

  TaskPtr next_task() override;
  void accept(std::span<TaskResult> replies, execute::Deadline& deadline) override;
  void write(JsonWriter& json, const coordinate::Freshness& freshness, AnswerMeter& meter) const override;

  // Once complete:

  const Collection& collection() const { return scoped_.collection(); }
  const parse::Presentation& presentation() const { return presentation_; }
  const ColumnQuery& query() const { return search_.query(); }
  const coordinate::SearchResult& result() const { return search_.result(); }

 protected:
  void write_total(JsonWriter& json) const;
  /// The members `facets`, `stats` and `aggregates`, and what rules add.
  void write_counts(JsonWriter& json, AnswerMeter& meter) const;
  /// What was corrected or dropped, `semantic`, `rules`, `why_not` and `query_id`.
  void write_remarks(JsonWriter& json, const coordinate::Freshness& freshness) const;

 private:
  parse::ScopedCollection scoped_;
  parse::Presentation presentation_;
  std::vector<TextPlan> facet_plans_;  ///< one for each of `Presentation::facet_searches`
  SearchCounter counter_;
  coordinate::Search search_;
  bool asked_why_not_ = false;  ///< in a round of its own, after the search's
  std::optional<Hit> why_not_document_;
};

}  // namespace freshet::api
