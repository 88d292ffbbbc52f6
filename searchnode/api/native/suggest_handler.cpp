#include <utility>

#include "searchnode/api/native/handlers.h"
#include "searchnode/coordinate/search.h"
#include "searchnode/parse/language/conditions.h"
#include "searchnode/parse/search_request.h"
#include "searchnode/rewrite/suggester.h"

namespace freshet::api {
namespace {

/// Plans the words before the last, then counts the last one's completions among the documents that match.
class SuggestHandler final : public RequestHandler {
 public:
  SuggestHandler(parse::ScopedCollection scoped, parse::SearchSpec spec)
      : scoped_(std::move(scoped)),
        matching_(std::move(spec.query)),
        suggester_(spec.text),
        planner_(scoped_.collection(), scoped_.prepared().synonyms, suggester_.context()) {
    for (Refine& refine : std::exchange(matching_.refines, {})) {
      matching_.filter = parse::conjunction(std::move(matching_.filter), std::move(refine.filter));
    }
  }

  TaskPtr next_task() override {
    if (suggestions_) {
      return nullptr;
    }
    if (const TermStatsRequest* stats_request = planner_.stats_request()) {
      return coordinate::term_stats_task(scoped_.everything(), *stats_request);
    }
    matching_.text = planner_.plan();
    return coordinate::term_stats_task(matching_, suggester_.stats_request());
  }

  void accept(std::span<TaskResult> replies) override {
    if (const TermStatsRequest* stats_request = planner_.stats_request()) {
      planner_.accept(coordinate::merge_term_stats(*stats_request, replies));
    } else {
      suggestions_ =
          suggester_.suggestions(coordinate::merge_term_stats(suggester_.stats_request(), replies), matching_.limit);
    }
  }

  void write(JsonWriter& json, const coordinate::Freshness&, AnswerMeter&) const override {
    json.key("suggestions").begin_array();
    for (const rewrite::Suggestion& suggestion : *suggestions_) {
      json.begin_object().key("text").string(suggestion.text).key("count").integer(suggestion.count).end_object();
    }
    json.end_array();
  }

 private:
  parse::ScopedCollection scoped_;
  ColumnQuery matching_;
  rewrite::Suggester suggester_;
  rewrite::TextPlanner planner_;
  std::optional<std::vector<rewrite::Suggestion>> suggestions_;
};

}  // namespace

HandlerPtr suggest_handler(parse::ScopedCollection scoped, const parse::Parameters& parameters) {
  parse::SearchSpec spec = read_matching(scoped, parameters);
  return std::make_unique<SuggestHandler>(std::move(scoped), std::move(spec));
}

}  // namespace freshet::api
