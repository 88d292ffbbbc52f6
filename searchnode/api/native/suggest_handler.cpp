#include <algorithm>
#include <utility>

#include "searchnode/analytics/analytics.h"
#include "searchnode/analytics/query_text.h"
#include "searchnode/api/native/handlers.h"
#include "searchnode/coordinate/search.h"
#include "searchnode/parse/language/conditions.h"
#include "searchnode/parse/search_request.h"
#include "searchnode/rewrite/suggester.h"

namespace freshet::api {
namespace {

/// How many popular queries are tried for each suggestion that is wanted, and in all.
constexpr std::size_t kTriesPerSuggestion = 3;
constexpr std::size_t kMostPopularTries = 50;

/// Counts what a popular query finds now, under the request's scope and filters, and the rules that it fires.
class PopularCheck final : public RequestHandler {
 public:
  PopularCheck(parse::ScopedCollection scoped, const parse::Parameters& parameters, std::string text)
      : text_(std::move(text)),
        scoped_(std::move(scoped)),
        search_(scoped_, counting(read_matching(scoped_, parameters, text_))) {}

  TaskPtr next_task() override { return search_.next_task(); }
  void accept(std::span<TaskResult> replies, execute::Deadline& deadline) override {
    search_.accept(replies, deadline);
  }
  void write(JsonWriter&, const coordinate::Freshness&, AnswerMeter&) const override {}

  rewrite::Suggestion suggestion() const { return {text_, search_.result().total}; }

 private:
  static parse::SearchSpec counting(parse::SearchSpec spec) {
    spec.query.sort = {SortKey{}};
    spec.query.limit = 0;
    return spec;
  }

  std::string text_;
  parse::ScopedCollection scoped_;
  coordinate::Search search_;
};

/// Plans the words before the last, then counts the last one's completions among the documents that match.
class SuggestHandler final : public RequestHandler {
 public:
  SuggestHandler(parse::ScopedCollection scoped, parse::SearchSpec spec, std::vector<const PopularCheck*> popular)
      : popular_(std::move(popular)),
        scoped_(std::move(scoped)),
        matching_(std::move(spec.query)),
        suggester_(spec.text),
        planner_(scoped_.collection(), scoped_.synonyms(), suggester_.context()) {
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

  void accept(std::span<TaskResult> replies, execute::Deadline&) override {
    if (const TermStatsRequest* stats_request = planner_.stats_request()) {
      planner_.accept(coordinate::merge_term_stats(*stats_request, replies));
    } else {
      suggestions_ =
          suggester_.suggestions(coordinate::merge_term_stats(suggester_.stats_request(), replies), matching_.limit);
    }
  }

  void write(JsonWriter& json, const coordinate::Freshness&, AnswerMeter&) const override {
    json.key("suggestions").begin_array();
    std::vector<std::string> given;
    const auto offer = [&](const rewrite::Suggestion& suggestion, bool is_popular) {
      std::string form = popular_.empty() ? suggestion.text : analytics::typed_form(suggestion.text);
      if (suggestion.count == 0 || given.size() == matching_.limit || std::ranges::count(given, form) > 0) {
        return;
      }
      given.push_back(std::move(form));
      json.begin_object().key("text").string(suggestion.text).key("count").integer(suggestion.count);
      if (is_popular) {
        json.key("popular").boolean(true);
      }
      json.end_object();
    };
    for (const PopularCheck* check : popular_) {
      offer(check->suggestion(), true);
    }
    for (const rewrite::Suggestion& suggestion : *suggestions_) {
      offer(suggestion, false);
    }
    json.end_array();
  }

 private:
  std::vector<const PopularCheck*> popular_;  ///< the commonest first
  parse::ScopedCollection scoped_;
  ColumnQuery matching_;
  rewrite::Suggester suggester_;
  rewrite::TextPlanner planner_;
  std::optional<std::vector<rewrite::Suggestion>> suggestions_;
};

}  // namespace

HandlerPtr suggest_handler(parse::ScopedCollection scoped, const parse::Parameters& parameters,
                           std::vector<HandlerPtr>& helpers) {
  parse::SearchSpec spec = read_matching(scoped, parameters);
  std::vector<const PopularCheck*> popular;
  if (parameters.flag("popular").value_or(false)) {
    if (scoped.analytics() == nullptr) {
      throw QueryError("popular needs [analytics] in this node's config");
    }
    const std::size_t tries = std::min(kTriesPerSuggestion * spec.query.limit, kMostPopularTries);
    for (const std::string& text :
         scoped.analytics()->reader.popular(scoped.collection().name, analytics::typed_form(spec.text.q), tries)) {
      auto check = std::make_unique<PopularCheck>(scoped, parameters, text);
      popular.push_back(check.get());
      helpers.push_back(std::move(check));
    }
  }
  return std::make_unique<SuggestHandler>(std::move(scoped), std::move(spec), std::move(popular));
}

}  // namespace freshet::api
