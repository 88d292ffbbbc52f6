#include "searchnode/execute/collect/word_count.h"

#include <algorithm>

namespace freshet::execute {
namespace {

bool is_plain_word(const TextPlan::Alternative& alternative) {
  return alternative.slots.size() == 1 && !alternative.slots[0].prefix;
}

/// Null unless just one clause decides what matches.
const TextPlan::Clause* deciding_clause(const TextPlan& plan) {
  const auto count = [&](TextPlan::Role role) {
    return std::ranges::count(plan.clauses, role, &TextPlan::Clause::role);
  };
  const TextPlan::Role role = count(TextPlan::Role::required) > 0 ? TextPlan::Role::required : TextPlan::Role::optional;
  if (count(role) != 1 || count(TextPlan::Role::excluded) != 0) return nullptr;
  return &*std::ranges::find(plan.clauses, role, &TextPlan::Clause::role);
}

struct CountedTerm {
  FieldIndex field = 0;
  std::string_view text;
  std::uint64_t documents = 0;
};

CountedTerm commonest_term(const TextPlan::Clause& clause, const Segment& segment) {
  CountedTerm commonest;
  for (const TextPlan::Alternative& alternative : clause.alternatives) {
    if (!is_plain_word(alternative)) continue;
    for (const std::string& term : alternative.slots[0].terms) {
      const Ordinal ordinal = segment.text(alternative.field)->terms.find(term);
      const std::uint64_t documents = ordinal == index::kNoOrdinal ? 0 : segment.doc_freq(alternative.field, ordinal);
      if (documents > commonest.documents) commonest = {alternative.field, term, documents};
    }
  }
  return commonest;
}

/// Matches what the clause does, but for the documents that have the term.
TextPlan without(TextPlan::Clause clause, const CountedTerm& term) {
  for (TextPlan::Alternative& alternative : clause.alternatives) {
    if (alternative.field == term.field && is_plain_word(alternative))
      std::erase(alternative.slots[0].terms, term.text);
  }
  TextPlan plan;
  plan.clauses.push_back(std::move(clause));
  plan.clauses.push_back({TextPlan::Role::excluded, {{term.field, {{{std::string(term.text)}}}}}});
  return plan;
}

}  // namespace

std::optional<std::uint64_t> count_by_doc_freq(SegmentQuery& query) {
  const Segment& segment = query.segment();
  if (query.estimate() <= kRunSize || !query.condition().always() || query.is_pinned()) return std::nullopt;
  const TextPlan::Clause* clause = deciding_clause(query.rules().query.text);
  const CountedTerm term = clause != nullptr ? commonest_term(*clause, segment) : CountedTerm{};
  if (term.documents < query.estimate() / 2) return std::nullopt;

  const TextPlan others = without(*clause, term);
  TextMatcher text(segment, others, query.deadline());
  std::uint64_t total = term.documents;
  std::vector<DocId> docs;
  for (DocId from = 0, to = 0; text.cost() != 0 && from < segment.size(); from = to) {
    to = text.horizon(from, 4 * kRunSize);
    text.list(from, to, 0, docs);
    for (std::size_t at = 0; at < docs.size(); at += kRunSize) {
      const std::span<DocId> run = std::span(docs).subspan(at, std::min(kRunSize, docs.size() - at));
      total += segment.keep_live(run.first(text.keep(run, true)));
    }
  }
  return total;
}

}  // namespace freshet::execute
