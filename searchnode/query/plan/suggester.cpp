#include "searchnode/query/plan/suggester.h"

#include <algorithm>
#include <unordered_map>

#include "searchnode/query/plan/units.h"

namespace freshet {

Suggester::Suggester(const TextRequest& request) : context_(request), question_{.fields = request.fields} {
  for (const plan::Unit& unit : plan::parse_units(request)) {
    for (const plan::Word& word : unit.words) earlier_terms_.push_back(word.term);
  }
  context_.q.clear();
  context_.match = WordMatch::all;
  context_.prefix = false;
  const std::span<const Token> tokens = Analyzer::of_this_thread().analyze(request.q);
  if (tokens.empty() || earlier_terms_.empty()) return;
  earlier_terms_.pop_back();
  const Token& last = *std::ranges::find(tokens, tokens.back().position, &Token::position);
  lead_ = context_.q = request.q.substr(0, last.begin);
  if (tokens.back().position == 0) context_.q.clear();
  question_.probes.push_back({Probe::Kind::completions, std::string(last.term)});
}

std::vector<Suggestion> Suggester::suggestions(const LexiconAnswer& merged, std::size_t limit) const {
  std::unordered_map<std::string_view, std::uint64_t> counts;
  for (const Finding& finding : merged.findings)
    counts[finding.text] = std::max(counts[finding.text], finding.documents);
  for (const std::string& term : earlier_terms_) counts.erase(term);

  std::vector<std::pair<std::string_view, std::uint64_t>> ranked(counts.begin(), counts.end());
  const std::size_t kept = std::min(limit, ranked.size());
  std::ranges::partial_sort(
      ranked, ranked.begin() + static_cast<std::ptrdiff_t>(kept),
      [](const auto& a, const auto& b) { return a.second != b.second ? a.second > b.second : a.first < b.first; });
  std::vector<Suggestion> suggestions;
  for (const auto& [term, count] : std::span(ranked).first(kept))
    suggestions.push_back({lead_ + std::string(term), count});
  return suggestions;
}

}  // namespace freshet
