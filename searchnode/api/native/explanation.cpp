#include "searchnode/api/native/explanation.h"

#include <algorithm>

#include "searchnode/rewrite/rules.h"

namespace freshet::api {
namespace {

bool is_match_of(const Finding& finding, std::size_t clause) {
  return finding.kind == Finding::Kind::match && finding.index == clause;
}

bool has_role(const TextPlan& plan, TextPlan::Role role) {
  return std::ranges::count(plan.clauses, role, &TextPlan::Clause::role) > 0;
}

/// The last of a probe's boosts is the whole of the search's.
double whole_boost(std::span<const Finding> findings) {
  double factor = 1;
  for (const Finding& finding : findings) factor = finding.kind == Finding::Kind::boost ? finding.score : factor;
  return factor;
}

void write_rule(JsonWriter& json, std::string_view name, std::string_view effect) {
  json.key("rule").string(name).key("effect").string(effect);
}

}  // namespace

const rewrite::ClauseNote* ExplanationWriter::note_on(std::size_t clause) const {
  return notes.size() == plan.clauses.size() ? &notes[clause] : nullptr;
}

double ExplanationWriter::text_score(std::span<const Finding> findings) const {
  if (!has_role(plan, TextPlan::Role::required) && !has_role(plan, TextPlan::Role::optional)) return by_meaning ? 0 : 1;
  double sum = 0;
  for (const Finding& finding : findings) {
    const bool scores =
        finding.kind == Finding::Kind::match && plan.clauses.at(finding.index).role != TextPlan::Role::excluded;
    sum += scores ? finding.score : 0;
  }
  return sum;
}

std::optional<std::size_t> ExplanationWriter::place_among_pins(const Key& key) const {
  const auto pin = std::ranges::find(request.pins, key, &parse::ExplainRequest::Pin::key);
  return pin != request.pins.end() ? std::optional<std::size_t>(pin - request.pins.begin()) : std::nullopt;
}

void ExplanationWriter::write_tree(const Key& key, double score, std::span<const Finding> findings) const {
  json.begin_object().key("type").string("hit").key("score").number(score).key("details").begin_array();
  if (const std::optional<std::size_t> place = place_among_pins(key)) {
    json.begin_object().key("type").string("rule").key("score").number(score);
    write_rule(json, request.pins[*place].rule, "pin");
    json.end_object().end_array().end_object();
    return;
  }
  json.begin_object().key("type").string("text").key("score").number(text_score(findings));
  json.key("details").begin_array();
  for (std::size_t clause = 0; clause < plan.clauses.size(); ++clause) write_clause(clause, findings);
  json.end_array().end_object();
  if (neighbour != nullptr) {
    json.begin_object().key("type").string("meaning").key("score").number(neighbour->score);
    json.key("similarity").number(neighbour->similarity).end_object();
  }
  write_factors(findings);
  json.end_array().end_object();
}

void ExplanationWriter::write_factors(std::span<const Finding> findings) const {
  for (const Finding& finding : findings) {
    if (finding.kind != Finding::Kind::boost || finding.index >= request.factors.size()) continue;
    const parse::ExplainRequest::Factor& factor = request.factors[finding.index];
    json.begin_object().key("type").string(factor.rule.empty() ? "boost" : "rule").key("score").number(finding.score);
    if (!factor.rule.empty()) write_rule(json, factor.rule, "boost");
    if (!factor.expression.empty()) json.key("expression").string(factor.expression);
    json.end_object();
  }
}

void ExplanationWriter::write_words(std::size_t clause) const {
  const std::vector<TextPlan::Alternative>& alternatives = plan.clauses[clause].alternatives;
  json.key("words");
  if (const rewrite::ClauseNote* note = note_on(clause)) {
    json.string(note->words);
  } else if (!alternatives.empty() && !alternatives[0].slots.empty() && !alternatives[0].slots[0].terms.empty()) {
    json.string(alternatives[0].slots[0].terms[0]);
  } else {
    json.string("");
  }
}

void ExplanationWriter::write_clause(std::size_t clause, std::span<const Finding> findings) const {
  const TextPlan::Role role = plan.clauses[clause].role;
  double score = 0;
  for (const Finding& finding : findings) score += is_match_of(finding, clause) ? finding.score : 0;
  if (role == TextPlan::Role::excluded || (role == TextPlan::Role::bonus && score == 0)) return;
  json.begin_object().key("type").string(role == TextPlan::Role::bonus ? "closeness" : "word");
  write_words(clause);
  json.key("score").number(score);
  if (const rewrite::ClauseNote* note = note_on(clause)) {
    if (role != TextPlan::Role::bonus) json.key("idf").number(note->idf);
    json.key("weight").number(note->weight);
  }
  json.key("details").begin_array();
  for (const Finding& finding : findings) {
    if (is_match_of(finding, clause)) write_match(finding);
  }
  json.end_array().end_object();
}

void ExplanationWriter::write_match(const Finding& match) const {
  const TextPlan::Alternative& alternative = plan.clauses[match.index].alternatives.at(match.alternative);
  json.begin_object().key("type").string("match").key("score").number(match.score);
  json.key("field").string(collection.fields[alternative.field].name).key("term").string(match.term);
  if (const rewrite::ClauseNote* clause = note_on(match.index)) {
    // A cursor's plan has the weights of its first page, and perhaps other alternatives than today's.
    const auto is_alike = [&](const rewrite::AlternativeNote& note) {
      return note.alternative.field == alternative.field && note.alternative.slots == alternative.slots;
    };
    const std::vector<rewrite::AlternativeNote>& all = clause->alternatives;
    const bool in_place = match.alternative < all.size() && is_alike(all[match.alternative]);
    if (const auto note = in_place ? all.begin() + match.alternative : std::ranges::find_if(all, is_alike);
        note != all.end()) {
      json.key("via").string(note->via).key("weight").number(note->weight);
      json.key("field_weight").number(note->field_weight);
    }
  }
  json.end_object();
}

std::size_t ExplanationWriter::write_word_reasons(std::span<const Finding> findings) const {
  const auto has_optional = [&](const Finding& finding) {
    return finding.kind == Finding::Kind::match && plan.clauses.at(finding.index).role == TextPlan::Role::optional;
  };
  const bool lacks_any = !has_role(plan, TextPlan::Role::required) && std::ranges::none_of(findings, has_optional);
  std::size_t written = 0;
  bool lacks_words = lacks_any;
  for (std::size_t clause = 0; clause < plan.clauses.size(); ++clause) {
    const TextPlan::Role role = plan.clauses[clause].role;
    const bool found = std::ranges::any_of(findings, [&](const Finding& one) { return is_match_of(one, clause); });
    const bool needed =
        neighbour == nullptr && (role == TextPlan::Role::required || (role == TextPlan::Role::optional && lacks_any));
    if (found ? role != TextPlan::Role::excluded : !needed) continue;
    lacks_words = lacks_words || !found;
    json.begin_object().key("type").string(found ? "excluded_word" : "missing_word");
    write_words(clause);
    json.end_object();
    ++written;
  }
  // What fails a condition was not even compared.
  if (by_meaning && neighbour == nullptr && lacks_words &&
      std::ranges::count(findings, Finding::Kind::failure, &Finding::kind) == 0) {
    json.begin_object().key("type").string("too_far").end_object();
    ++written;
  }
  return written;
}

std::size_t ExplanationWriter::write_failures(std::span<const Finding> findings) const {
  std::size_t written = 0;
  for (const Finding& finding : findings) {
    if (finding.kind != Finding::Kind::failure) continue;
    const parse::WhyNot::Reason& reason = request.why_not->reasons.at(finding.index);
    json.begin_object().key("type").string(reason.type);
    if (!reason.rule.empty()) write_rule(json, reason.rule, reason.effect);
    if (!reason.condition.empty()) json.key("condition").string(reason.condition);
    json.end_object();
    ++written;
  }
  return written;
}

void ExplanationWriter::write_why_not(const Hit* document) const {
  json.begin_object().key("id").string(request.why_not->id).key("reasons").begin_array();
  if (document == nullptr) {
    json.begin_object().key("type").string("unknown_document").end_object();
    json.end_array().key("matches").boolean(false).end_object();
    return;
  }
  const std::span<const Finding> findings = document->findings;
  const std::optional<std::size_t> pin = place_among_pins(document->position.key);
  std::size_t reasons = pin ? 0 : write_word_reasons(findings);
  reasons += write_failures(findings);
  json.end_array().key("matches").boolean(reasons == 0);
  if (reasons == 0) {
    const double relevance = text_score(findings) + (neighbour != nullptr ? neighbour->score : 0);
    json.key("explain");
    write_tree(document->position.key, pin ? pin_score(*pin) : relevance * whole_boost(findings), findings);
  }
  json.end_object();
}

void write_fired_rules(JsonWriter& json, const parse::ExplainRequest& request) {
  if (request.rules.empty()) return;
  json.key("rules").begin_array();
  for (const parse::ExplainRequest::RuleNote& note : request.rules) {
    json.begin_object().key("rule").string(note.name);
    if (note.rule->query) json.key("query").string(*note.rule->query);
    if (note.rule->context) json.key("context").string(*note.rule->context);
    json.key("effects").begin_array();
    for (const std::string_view effect : note.effects) json.string(effect);
    json.end_array().end_object();
  }
  json.end_array();
}

}  // namespace freshet::api
