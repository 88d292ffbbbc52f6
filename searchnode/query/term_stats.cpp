#include "searchnode/query/term_stats.h"

#include <algorithm>

namespace freshet::inline query {

void TermStats::merge(TermStats other) {
  documents += other.documents;
  fields.resize(std::max(fields.size(), other.fields.size()));
  for (std::size_t i = 0; i < other.fields.size(); ++i) {
    fields[i].documents += other.fields[i].documents;
    fields[i].length += other.fields[i].length;
  }
  if (found_terms.empty()) {
    found_terms = std::move(other.found_terms);
    return;
  }
  std::vector<FoundTerm> sums;
  sums.reserve(found_terms.size() + other.found_terms.size());
  for (auto ours = found_terms.begin(), theirs = other.found_terms.begin();
       ours != found_terms.end() || theirs != other.found_terms.end();) {
    const bool take_ours = theirs == other.found_terms.end() || (ours != found_terms.end() && *ours < *theirs);
    FoundTerm& next = take_ours ? *ours++ : *theirs++;
    if (!sums.empty() && sums.back().lookup == next.lookup && sums.back().field == next.field &&
        sums.back().text == next.text) {
      sums.back().documents += next.documents;
    } else {
      sums.push_back(std::move(next));
    }
  }
  found_terms = std::move(sums);
}

}  // namespace freshet::inline query
