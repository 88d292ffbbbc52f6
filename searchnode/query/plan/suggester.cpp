#include "searchnode/query/plan/suggester.h"

#include <algorithm>

#include "searchnode/query/plan/units.h"

namespace freshet {

Suggester::Suggester(const TextRequest& request) : context_(request), question_{.fields = request.fields} {
  const std::vector<plan::Unit> units = plan::parse_units(request);
  for (const plan::Unit& unit : units) {
    for (const plan::Word& word : unit.words) earlier_terms_.push_back(word.term);
  }
  context_.q.clear();
  context_.match = WordMatch::all;
  context_.prefix = false;
  const std::span<const Token> tokens = Analyzer::of_this_thread().analyze(request.q);
  if (tokens.empty() || units.empty() || units.back().excluded) return;
  earlier_terms_.pop_back();
  const Token& last = *std::ranges::find(tokens, tokens.back().position, &Token::position);
  lead_ = context_.q = request.q.substr(0, last.begin);
  if (tokens.back().position == 0) context_.q.clear();
  question_.probes.push_back({Probe::Kind::completions, std::string(last.term)});
}

std::vector<Suggestion> Suggester::suggestions(const LexiconAnswer& merged, std::size_t limit) const {
  std::vector<const Finding*> ranked;
  for (const Finding& finding : merged.findings) {
    if (std::ranges::find(earlier_terms_, finding.text) == earlier_terms_.end()) ranked.push_back(&finding);
  }
  const std::span<const Finding*> best = std::span(ranked).first(std::min(limit, ranked.size()));
  std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(best), [](const Finding* a, const Finding* b) {
    return a->documents != b->documents ? a->documents > b->documents : a->text < b->text;
  });
  std::vector<Suggestion> suggestions;
  for (const Finding* finding : best) suggestions.push_back({lead_ + finding->text, finding->documents});
  return suggestions;
}

}  // namespace freshet
