// The rounds of a `Search` that goes by meaning.

#include <algorithm>

#include "common/schema/vector.h"
#include "searchnode/coordinate/hybrid.h"
#include "searchnode/coordinate/search.h"

namespace freshet::coordinate {
namespace {

/// Refines are left out: they only narrow the neighbours, so that their facets can count the others.
ColumnQuery among_candidates(const ColumnQuery& query) {
  return {.collection = query.collection, .filter = query.filter, .now = query.now, .limit = 1, .count = false};
}

bool asks_for_words(const TextPlan& plan) {
  return std::ranges::any_of(plan.clauses, [](const TextPlan::Clause& clause) {
    return clause.role == TextPlan::Role::required || clause.role == TextPlan::Role::optional;
  });
}

}  // namespace

void Search::take_liked_vector(const Value& value) {
  parse::Meaning& meaning = *spec_.meaning;
  if (const auto* bytes = std::get_if<std::string>(&value)) {
    meaning.nearest.vector = decode_vector(scoped_.collection().fields[meaning.nearest.field], *bytes);
  } else if (spec_.plan) {
    throw QueryError("the document of like has lost its vector since the first page; start again",
                     Problem::invalid_cursor);
  } else {
    meaning.problem = "the document of like has no vector";
  }
}

void Search::start_weighing_words() {
  ColumnQuery best = among_candidates(spec_.query);
  best.text = with_optional_words(spec_.query.text);
  stage_ = Stage::weighing_words;
  asked_ = std::make_shared<const Task>(Task{.query = std::move(best)});
}

void Search::accept_best_words(std::span<const TaskResult> replies) {
  for (const TaskResult& reply : replies) {
    if (!reply.result.hits.empty()) best_words_ = std::max(best_words_, reply.result.hits[0].score);
  }
  start_finding_near();
}

void Search::start_finding_near() {
  stage_ = Stage::finding_near;
  asked_ =
      std::make_shared<const Task>(Task{.query = among_candidates(spec_.query), .nearest = spec_.meaning->nearest});
}

void Search::accept_neighbours(std::span<TaskResult> replies) {
  parse::Meaning& meaning = *spec_.meaning;
  TextPlan& plan = spec_.query.text;
  std::vector<Neighbour> neighbours = merge_neighbours(meaning.nearest, replies);
  if (!meaning.is_scaled && !neighbours.empty()) {
    const double most = spec_.like ? most_meaning_beside_liked(meaning.blend.share, best_words_)
                                   : most_meaning_beside_typed(meaning.blend.share, best_words_, plan);
    scale_blend(meaning.blend, neighbours, most);
    for (TextPlan::Clause& bonus : model_number_bonuses(plan, spec_.text.q, most, best_words_)) {
      if (!result_.notes.empty()) result_.notes.push_back({"model number", 0, bonus.alternatives[0].weight});
      plan.clauses.push_back(std::move(bonus));
    }
  }
  score_neighbours(meaning.blend, asks_for_words(plan), neighbours);
  spec_.query.neighbours = std::move(neighbours);
  start_matching();
}

}  // namespace freshet::coordinate
