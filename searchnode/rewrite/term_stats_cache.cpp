#include "searchnode/rewrite/term_stats_cache.h"

#include <algorithm>
#include <iterator>
#include <tuple>

namespace freshet::rewrite {

FoundTerms TermStatsCache::find(TermLookup::Kind kind, std::string_view text) {
  const auto is_it = [&](const TermLookup& lookup) { return lookup.kind == kind && lookup.text == text; };
  if (const auto known = std::ranges::find_if(answered_, is_it, &Answered::lookup); known != answered_.end()) {
    return known->found_terms;
  }
  if (std::ranges::none_of(stats_request_.lookups, is_it)) {
    if (stats_request_.lookups.empty()) stats_request_.lookups.reserve(8);
    stats_request_.lookups.push_back({kind, std::string(text)});
  }
  return {};
}

FoundTerms TermStatsCache::unite(FoundTerms a, FoundTerms b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  const auto place = [](const FoundTerm& found) { return std::tie(found.field, found.text); };
  std::ranges::set_union(a, b, std::back_inserter(unions_.emplace_back()), {}, place, place);
  return unions_.back();
}

void TermStatsCache::accept(TermStats merged) {
  merged.fields.resize(fields().size());
  const FoundTerms found_terms = answers_.emplace_back(std::move(merged)).found_terms;
  answered_.reserve(answered_.size() + stats_request_.lookups.size());
  std::uint32_t place = 0;
  for (TermLookup& lookup : stats_request_.lookups) {
    answered_.push_back({std::move(lookup), std::ranges::equal_range(found_terms, place++, {}, &FoundTerm::lookup)});
  }
  stats_request_.lookups.clear();
}

FoundTerms in_field(FoundTerms found_terms, FieldIndex field) {
  return std::ranges::equal_range(found_terms, field, {}, &FoundTerm::field);
}

std::uint64_t doc_freq(FoundTerms found_terms) {
  std::uint64_t greatest = 0;
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < found_terms.size(); ++i) {
    if (i > 0 && found_terms[i].field != found_terms[i - 1].field) sum = 0;
    sum += found_terms[i].documents;
    greatest = std::max(greatest, sum);
  }
  return greatest;
}

}  // namespace freshet::rewrite
