#include "searchnode/rewrite/suggester.h"

#include <algorithm>

#include "searchnode/rewrite/units.h"

namespace freshet::rewrite {

Suggester::Suggester(const TextRequest& request) : context_(request), stats_request_{.fields = request.fields} {
  const std::vector<Unit> units = parse_units(request);
  for (const Unit& unit : units) {
    for (const Word& word : unit.words) earlier_terms_.push_back(word.term);
  }
  context_.q.clear();
  context_.match = WordMatch::all;
  context_.prefix = false;
  const std::span<const analysis::Token> tokens = analysis::Analyzer::of_this_thread().analyze(request.q);
  if (tokens.empty() || units.empty() || units.back().excluded) return;
  earlier_terms_.pop_back();
  const analysis::Token& last = *std::ranges::find(tokens, tokens.back().position, &analysis::Token::position);
  lead_ = context_.q = request.q.substr(0, last.begin);
  if (tokens.back().position == 0) context_.q.clear();
  stats_request_.lookups.push_back({TermLookup::Kind::completions, std::string(last.term)});
}

std::vector<Suggestion> Suggester::suggestions(const TermStats& merged, std::size_t limit) const {
  std::vector<const FoundTerm*> ranked;
  for (const FoundTerm& found_term : merged.found_terms) {
    if (std::ranges::find(earlier_terms_, found_term.text) == earlier_terms_.end()) ranked.push_back(&found_term);
  }
  const std::span<const FoundTerm*> best = std::span(ranked).first(std::min(limit, ranked.size()));
  std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(best), [](const FoundTerm* a, const FoundTerm* b) {
    return a->documents != b->documents ? a->documents > b->documents : a->text < b->text;
  });
  std::vector<Suggestion> suggestions;
  for (const FoundTerm* found_term : best) suggestions.push_back({lead_ + found_term->text, found_term->documents});
  return suggestions;
}

}  // namespace freshet::rewrite
