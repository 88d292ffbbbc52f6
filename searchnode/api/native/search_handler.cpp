#include "searchnode/api/native/search_handler.h"

#include <utility>

#include "searchnode/api/native/count_writer.h"
#include "searchnode/api/native/explanation.h"
#include "searchnode/api/native/handlers.h"
#include "searchnode/api/native/hit_writer.h"
#include "searchnode/api/response/marked_text.h"
#include "searchnode/api/response/rule_output.h"

namespace freshet::api {
namespace {

void write_interpretation(JsonWriter& json, const rewrite::Interpretation& interpretation) {
  if (!interpretation.corrections.empty()) {
    json.key("corrected_q").string(interpretation.with(interpretation.corrections)).key("corrections").begin_array();
    for (const rewrite::Interpretation::Change& change : interpretation.corrections) {
      json.begin_object().key("from").string(change.typed).key("to").string(change.replacement).end_object();
    }
    json.end_array();
  }
  if (!interpretation.dropped.empty()) {
    json.key("dropped").begin_array();
    for (const rewrite::Interpretation::Change& change : interpretation.dropped) {
      json.string(change.typed);
    }
    json.end_array();
  }
}

}  // namespace

SearchHandler::SearchHandler(parse::ScopedCollection scoped, parse::SearchRequest request)
    : scoped_(std::move(scoped)),
      presentation_(std::move(request.presentation)),
      counter_(scoped_, request.spec),
      search_(scoped_, std::move(request.spec)) {
  for (const parse::FacetSearch& search : presentation_.facet_searches) {
    facet_plans_.push_back(plan_of_beginnings("facet_query", search.typed));
  }
}

TaskPtr SearchHandler::next_task() {
  TaskPtr task = search_.next_task();
  const std::optional<parse::WhyNot>& why_not = presentation_.explain.why_not;
  if (task || !why_not || !why_not->key || std::exchange(asked_why_not_, true)) {
    return task;
  }
  ColumnQuery document = scoped_.only(*why_not->key, {});
  document.probe = why_not->probe;
  document.probe->text = query().text;
  return std::make_shared<const Task>(Task{.query = std::move(document)});
}

void SearchHandler::accept(std::span<TaskResult> replies, execute::Deadline& deadline) {
  if (!asked_why_not_) {
    return search_.accept(replies, deadline);
  }
  for (TaskResult& reply : replies) {
    if (!reply.result.hits.empty()) {
      why_not_document_ = std::move(reply.result.hits.front());
    }
  }
}

void SearchHandler::write(JsonWriter& json, const coordinate::Freshness& freshness, AnswerMeter& meter) const {
  const HitWriter writer{collection(), presentation_, query(), json, meter, result().notes};
  json.key("hits").begin_array();
  for (const Hit& hit : result().hits) {
    json.begin_object();
    writer.write(hit);
    json.end_object();
  }
  write_total(json.end_array());
  json.key("next");
  parse::CursorOrigin origin = presentation_.origin;
  if (query().neighbours) {
    origin.blend = search_.meaning()->blend;
  }
  result().more ? json.string(encode_cursor(origin, result().hits.back().position, query().text)) : json.null();
  write_counts(json, meter);
  write_remarks(json, freshness);
}

void SearchHandler::write_remarks(JsonWriter& json, const coordinate::Freshness& freshness) const {
  write_interpretation(json, result().interpretation);
  if (const std::optional<parse::Meaning>& meaning = search_.meaning()) {
    json.key("semantic").begin_object().key("used").boolean(meaning->is_used());
    meaning->is_used() ? json.end_object() : json.key("reason").string(meaning->problem).end_object();
  }
  write_fired_rules(json, presentation_.explain);
  if (presentation_.explain.why_not) {
    const auto& neighbours = query().neighbours;
    const Neighbour* neighbour =
        neighbours && why_not_document_ ? find_neighbour(*neighbours, why_not_document_->position.key) : nullptr;
    const ExplanationWriter writer{collection(),        presentation_.explain,  query().text, result().notes,
                                   json.key("why_not"), neighbours.has_value(), neighbour};
    writer.write_why_not(why_not_document_ ? &*why_not_document_ : nullptr);
  }
  counter_.count(!result().hits.empty(), freshness, "query_id", json);
}

void SearchHandler::write_total(JsonWriter& json) const {
  json.key("total");
  query().count ? json.integer(result().total) : json.null();
}

void SearchHandler::write_counts(JsonWriter& json, AnswerMeter& meter) const {
  const CountWriter writer{collection(), presentation_, query(), json, meter};
  writer.write_facets(result().facets, facet_plans_);
  write_stats(json, "stats", collection(), presentation_.facet_names, query().facets, result().facets);
  writer.write_aggregates(result().aggregates);
  write_rule_output(json, search_.rules());
}

HandlerPtr search_handler(parse::ScopedCollection scoped, const parse::Parameters& parameters) {
  parse::SearchRequest request = read_search(scoped, parameters);
  return std::make_unique<SearchHandler>(std::move(scoped), std::move(request));
}

}  // namespace freshet::api
