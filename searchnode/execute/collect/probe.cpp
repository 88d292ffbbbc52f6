#include "searchnode/execute/collect/probe.h"

#include <algorithm>
#include <optional>

#include "searchnode/analysis/hidden_terms.h"
#include "searchnode/index/segment/field_terms.h"

namespace freshet::execute {
namespace {

bool fills_slot(const TextPlan::Slot& slot, std::string_view term) {
  return std::ranges::any_of(
      slot.terms, [&](const std::string& wanted) { return slot.prefix ? term.starts_with(wanted) : term == wanted; });
}

/// The text's term for each slot, or nothing if it lacks one. A hidden term is shown as the words that it lies over.
std::string terms_in_slots(const Field& field, std::string_view text, std::span<const TextPlan::Slot> slots) {
  const std::span<const analysis::Token> tokens = analysis::FieldAnalyzer::of_this_thread().analyze(field, text);
  std::string terms;
  const analysis::Token* last = nullptr;
  for (const TextPlan::Slot& slot : slots) {
    const auto token =
        std::ranges::find_if(tokens, [&](const analysis::Token& one) { return fills_slot(slot, one.term); });
    if (token == tokens.end()) return {};
    if (last != nullptr && token->begin < last->end && last->begin < token->end) continue;
    terms.append(terms.empty() ? "" : " ");
    terms.append(analysis::is_hidden(token->term) ? text.substr(token->begin, token->end - token->begin) : token->term);
    last = &*token;
  }
  return terms;
}

class ProbeRun {
 public:
  ProbeRun(const index::ReadView& view, const ColumnQuery& query, index::DocAddress address, Deadline& deadline)
      : view_(view),
        collection_(query.collection),
        probe_(*query.probe),
        segment_(*view.state(query.collection).segments[address.segment]),
        doc_(address.doc),
        deadline_(deadline) {}

  std::vector<Finding> run() && {
    for (std::uint32_t clause = 0; clause < probe_.text.clauses.size(); ++clause) add_matches(clause);
    for (std::uint32_t i = 0; i < probe_.boosts.size(); ++i) {
      findings_.push_back({Finding::Kind::boost, i, 0, score_of({.boost = probe_.boosts[i]}).value_or(1)});
    }
    for (std::uint32_t i = 0; i < probe_.conditions.size(); ++i) {
      if (!score_of({.filter = probe_.conditions[i]})) findings_.push_back({Finding::Kind::failure, i});
    }
    return std::move(findings_);
  }

 private:
  /// Empty if the document does not match.
  std::optional<double> score_of(ColumnQuery query) {
    query.collection = collection_;
    const MatchRules rules(view_, query);
    SegmentQuery matcher(segment_, rules, deadline_);
    index::PerDoc<index::DocId> docs;
    docs[0] = doc_;
    if (matcher.estimate() == 0 || matcher.keep({docs.data(), 1}).empty()) return std::nullopt;
    index::PerDoc<double> scores;
    matcher.score({docs.data(), 1}, Precision::exact, scores.data());
    return scores[0];
  }

  void add_matches(std::uint32_t clause) {
    const std::vector<TextPlan::Alternative>& alternatives = probe_.text.clauses[clause].alternatives;
    std::vector<Finding> best;  // in each field
    for (std::uint32_t i = 0; i < alternatives.size(); ++i) {
      ColumnQuery alone;
      alone.text.fields = probe_.text.fields;
      alone.text.clauses.emplace_back().alternatives.push_back(alternatives[i]);
      const std::optional<double> score = score_of(std::move(alone));
      if (!score) continue;
      const Finding found{Finding::Kind::match, clause, i, *score};
      const auto rival = std::ranges::find_if(
          best, [&](const Finding& other) { return alternatives[other.alternative].field == alternatives[i].field; });
      if (rival == best.end()) {
        best.push_back(found);
      } else if (found.score > rival->score) {
        *rival = found;
      }
    }
    for (Finding& finding : best) {
      finding.term = term_of(alternatives[finding.alternative]);
      findings_.push_back(std::move(finding));
    }
  }

  std::string term_of(const TextPlan::Alternative& alternative) {
    const Field& field = view_.collection(collection_).fields[alternative.field];
    std::string term;
    std::size_t bytes = 0;
    index::for_each_searched_text(field, segment_.value(doc_, alternative.field), [&](std::string_view text) {
      if (term.empty()) term = terms_in_slots(field, text, alternative.slots);
      bytes += text.size();
    });
    deadline_.spend(bytes);
    return term;
  }

  const index::ReadView& view_;
  CollectionIndex collection_;
  const Probe& probe_;
  const index::Segment& segment_;
  index::DocId doc_;
  Deadline& deadline_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> run_probe(const index::ReadView& view, const ColumnQuery& query, index::DocAddress address,
                               Deadline& deadline) {
  return ProbeRun(view, query, address, deadline).run();
}

}  // namespace freshet::execute
