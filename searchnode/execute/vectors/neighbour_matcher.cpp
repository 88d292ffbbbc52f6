#include "searchnode/execute/vectors/neighbour_matcher.h"

#include <algorithm>

namespace freshet::execute {

NeighbourRules::NeighbourRules(const ColumnQuery& query)
    : neighbours(*query.neighbours), scoring(with_optional_words(query.text)) {
  hashes.reserve(neighbours.size());
  for (const Neighbour& neighbour : neighbours) hashes.push_back(index::StringTable::hash(neighbour.key));
  for (const TextPlan::Clause& clause : query.text.clauses) {
    if (clause.role == TextPlan::Role::excluded) exclusions.clauses.push_back(clause);
  }
}

NeighbourMatcher::NeighbourMatcher(const Segment& segment, const NeighbourRules& rules, TextMatcher& text,
                                   Deadline& deadline)
    : segment_(segment), rules_(rules), text_(text), deadline_(deadline) {
  deadline.spend(8 * rules.neighbours.size());
  // A segment's documents stand in key order, as the neighbours do.
  for (std::size_t i = 0; i < rules.neighbours.size(); ++i) {
    if (const DocId doc = segment.find(rules.neighbours[i].key, rules.hashes[i]); doc != kNoDoc) {
      docs_.push_back(doc);
      scores_.emplace_back(doc, rules.neighbours[i].score);
    }
  }
  if (rules.exclusions.clauses.empty() || docs_.empty()) return;
  TextMatcher allowed(segment, rules.exclusions, deadline);
  std::vector<DocId> kept;
  for (std::size_t first = 0; first < docs_.size(); first += kRunSize) {
    const std::span<DocId> run = std::span(docs_).subspan(first, std::min(kRunSize, docs_.size() - first));
    kept.insert(kept.end(), run.begin(), run.begin() + allowed.keep(run, false));
  }
  docs_ = std::move(kept);
}

void NeighbourMatcher::list(std::vector<DocId>& out) {
  out.clear();
  if (words_may_match()) text_.list(0, segment_.size(), 0, out);
  out.insert(out.end(), docs_.begin(), docs_.end());
  index::sort_unique(out);
}

std::size_t NeighbourMatcher::keep(std::span<DocId> docs) {
  PerDoc<bool> has_words{};
  if (words_may_match() && !docs.empty()) {
    PerDoc<DocId> copy;
    std::ranges::copy(docs, copy.begin());
    const std::size_t kept = text_.keep({copy.data(), docs.size()}, false);
    index::for_each_kept(docs, {copy.data(), kept}, [&](std::size_t i, std::size_t) { has_words[i] = true; });
  }
  return keep_where(docs, [&](std::size_t i) { return has_words[i] || std::ranges::binary_search(docs_, docs[i]); });
}

void NeighbourMatcher::score(Docs docs, Precision precision, double* scores) {
  if (text_.has_words()) {
    (scoring_ ? *scoring_ : scoring_.emplace(segment_, rules_.scoring, deadline_)).score(docs, precision, scores);
  } else {
    std::fill_n(scores, docs.size(), 0);
  }
  if (docs.empty()) return;
  auto near = std::ranges::lower_bound(scores_, docs.front(), {}, &std::pair<DocId, double>::first);
  for (std::size_t i = 0; i < docs.size(); ++i) {
    while (near != scores_.end() && near->first < docs[i]) ++near;
    if (near != scores_.end() && near->first == docs[i]) scores[i] += near->second;
  }
}

}  // namespace freshet::execute
