#include "searchnode/execute/search.h"

#include <algorithm>
#include <functional>

#include "searchnode/execute/collect/aggregator.h"
#include "searchnode/execute/collect/facet_cache.h"
#include "searchnode/execute/collect/facet_counter.h"
#include "searchnode/execute/collect/group_table.h"
#include "searchnode/execute/collect/read_hit.h"
#include "searchnode/execute/collect/top_search.h"
#include "searchnode/execute/collect/word_count.h"
#include "searchnode/execute/filter_cache.h"
#include "searchnode/query/heap_bytes.h"

namespace freshet::execute {
namespace {

/// The refines of a field that has a facet. Documents that fail only these still count in that facet.
struct LooseRefines {
  const FieldRef* field;
  std::vector<const Filter*> filters = {};
  index::Condition condition = {};  ///< in the current segment
};

/// One run of a query over the segments of a view.
class Execution {
 public:
  Execution(const index::ReadView& view, const ColumnQuery& query, Deadline deadline)
      : view_(view),
        state_(view.state(query.collection)),
        query_(query),
        deadline_(deadline),
        collectors_(deadline),
        rules_(view, query),
        order_(view, query),
        top_(order_, query.limit),
        aggregators_(query.aggregates.begin(), query.aggregates.end()),
        matchers_(state_.segments.size()) {
    result_.next = view.next();
    for (const Refine& refine : query.refines) {
      filters_for(refine.field).push_back(&refine.filter);
    }
    facets_.reserve(query.facets.size());
    for (const FacetQuery& facet : query.facets) {
      facets_.emplace_back(facet, facets_count_groups() ? &*query.group_by : nullptr);
    }
    if (query.group_by) {
      groups_.emplace(view, query, top_);
    }
  }

  ColumnResult run() && {
    search_segments(rules_);
    if (!query_.pins.empty()) {
      search_segments(pinned_rules_.emplace(rules_, MatchRules::Pinned{}));
    }
    std::vector<std::uint32_t> group_places;
    if (groups_) {
      group_places = groups_->finish(result_);
      deadline_.hold(heap_bytes(result_.groups));
    }
    result_.total = query_.count ? result_.total : 0;
    result_.facets.reserve(facets_.size());
    for (FacetCounter& facet : facets_) {
      result_.facets.push_back(facet.finish(group_places));
      deadline_.hold(heap_bytes(result_.facets.back()));
      mind_collectors();
    }
    for (Aggregator& aggregator : aggregators_) {
      result_.aggregates.push_back(aggregator.finish());
      deadline_.hold(heap_bytes(result_.aggregates.back()));
    }
    fetch_hits();
    return std::move(result_);
  }

 private:
  bool facets_count_groups() const { return query_.group_by && !query_.group_by->facets_count_documents; }

  bool only_counts() const { return facets_.empty() && aggregators_.empty() && !groups_; }

  std::vector<const Filter*>& filters_for(const FieldRef& refined) {
    if (std::ranges::find(query_.facets, refined, &FacetQuery::field) == query_.facets.end()) {
      return rules_.filters;
    }
    const auto known = std::ranges::find_if(loose_, [&](const LooseRefines& one) { return *one.field == refined; });
    return (known != loose_.end() ? *known : loose_.emplace_back(LooseRefines{&refined})).filters;
  }

  void search_segments(const MatchRules& rules) {
    static_assert(kMaxPins <= kRunSize, "so few matches take no shortcut, of which none knows of pins");
    for (std::uint32_t segment = 0; segment < state_.segments.size(); ++segment) {
      if (matchers_[segment].emplace(*state_.segments[segment], rules, deadline_).estimate() != 0) {
        search_segment(segment);
      }
    }
  }

  void search_segment(std::uint32_t segment) {
    SegmentQuery& matcher = *matchers_[segment];
    if (matcher.neighbours() != nullptr) {
      begin_facets(matcher, nullptr);
      return visit_every_match(segment, !groups_ || !groups_->keeps_heads());
    }
    TopSearch top_search(query_, matcher, segment, top_);
    const bool matches_all = query_.text.clauses.empty() && matcher.condition().always();
    const bool keeps_heads = groups_ && groups_->keeps_heads();
    const bool counts = !facets_.empty() || (query_.count && (groups_ || !matches_all));
    const std::shared_ptr<const index::Selection> selection = counts ? cached_matches(matcher) : nullptr;
    const bool counted = begin_facets(matcher, selection);
    if (selection && counted && aggregators_.empty()) {
      result_.total += selection->size();
    } else if (const auto total = counts && only_counts() ? count_by_doc_freq(matcher) : std::nullopt) {
      result_.total += *total;
    } else if (keeps_heads || counts || !aggregators_.empty()) {
      const bool offers_hits = !keeps_heads && (!loose_.empty() || !top_search.is_shortcut());
      visit_every_match(segment, offers_hits);
      if (offers_hits || keeps_heads) {
        return;
      }
    } else {
      result_.total += matcher.segment().live();
    }
    if (query_.limit != 0) {
      top_search.run();
    }
  }

  /// Null but for a search that has no words and many matches, and whose filters keep coming.
  std::shared_ptr<const index::Selection> cached_matches(const SegmentQuery& matcher) {
    const Segment& segment = matcher.segment();
    if (!query_.text.clauses.empty() || matcher.is_pinned() || groups_ || !loose_.empty() ||
        matcher.estimate() <= std::max(kRunSize, 4 * index::Selection::most_listed(segment))) {
      return nullptr;
    }
    if (!filter_cache_) {
      filter_cache_.emplace(rules_.collection, rules_.filters, deadline_);
    }
    return segment.cache().is_repeated(filter_cache_->key()) ? filter_cache_->select(segment) : nullptr;
  }

  /// Tells whether the cache had all their counts.
  bool begin_facets(const SegmentQuery& matcher, const std::shared_ptr<const index::Selection>& selection) {
    const Segment& segment = matcher.segment();
    bool counted = true;
    for (std::size_t i = 0; i < facets_.size(); ++i) {
      const FacetQuery& facet = query_.facets[i];
      if (const auto coder = selection ? ValueCoder::of(facet, {segment, facet.field}) : std::nullopt) {
        facets_[i].take(*coder, cached_tallies(facet, *coder, segment, *filter_cache_, selection, deadline_));
      } else {
        facets_[i].begin(segment, matcher.estimate());
        counted = false;
      }
      mind_collectors();
    }
    return counted;
  }

  void visit_every_match(std::uint32_t segment, bool offers_hits) {
    SegmentQuery& matcher = *matchers_[segment];
    for (LooseRefines& refines : loose_) {
      refines.condition = index::Condition::of(matcher.segment(), refines.filters);
    }
    for (Aggregator& aggregator : aggregators_) {
      aggregator.begin(matcher.segment(), matcher.estimate());
    }
    if (groups_) {
      groups_->begin(segment, matcher.estimate());
    }
    for (Matches matches(matcher, 0, matcher.segment().size()); !matches.done();) {
      std::span<DocId> docs = matches.next();
      if (docs.empty()) {
        continue;
      }
      for (const LooseRefines& ignored : loose_) {
        PerDoc<DocId> copy;
        std::ranges::copy(docs, copy.begin());
        const Docs kept = keep_refined({copy.data(), docs.size()}, &ignored);
        count_facets(kept, facets_count_groups() ? groups_->identify(kept) : nullptr, &ignored);
      }
      docs = keep_refined(docs, nullptr);
      count_facets(docs, groups_ ? groups_->add(matcher, docs) : nullptr, nullptr);
      result_.total += docs.size();
      for (Aggregator& aggregator : aggregators_) {
        deadline_.spend(4 * docs.size());
        aggregator.add(docs);
      }
      if (offers_hits) {
        top_.offer(matcher, segment, docs);
      }
      mind_collectors();
    }
  }

  /// Facets and groups grow with the number of values that they meet, and growing takes time.
  void mind_collectors() {
    constexpr std::size_t kNegligibleBytes = 16 << 10;
    std::size_t bytes = groups_ ? groups_->memory_bytes() : 0;
    for (const FacetCounter& facet : facets_) {
      bytes += facet.memory_bytes();
    }
    for (const Aggregator& aggregator : aggregators_) {
      bytes += aggregator.memory_bytes();
    }
    if (bytes > kNegligibleBytes) {
      collectors_.grow_to(bytes);
      deadline_.check();
    }
  }

  std::span<DocId> keep_refined(std::span<DocId> docs, const LooseRefines* ignored) {
    for (const LooseRefines& refines : loose_) {
      deadline_.spend(docs.size());
      docs = &refines == ignored ? docs : docs.first(refines.condition.keep(docs));
    }
    return docs;
  }

  /// In the facets that ignore those refines, or none.
  void count_facets(Docs docs, const std::uint32_t* groups, const LooseRefines* ignored) {
    for (std::size_t i = 0; i < facets_.size(); ++i) {
      const auto of_facet = [&](const LooseRefines& refines) { return *refines.field == query_.facets[i].field; };
      if (ignored != nullptr ? of_facet(*ignored) : std::ranges::none_of(loose_, of_facet)) {
        deadline_.spend(docs.size());
        facets_[i].add(docs, groups);
      }
    }
  }

  void fetch_hits() {
    std::vector<Candidate> best = std::move(top_).in_order();
    // Each value of each hit misses the cache: better all at once than one after the other.
    for (const auto prefetch : {&Segment::prefetch_places, &Segment::prefetch_strings}) {
      for (const Candidate& candidate : best) {
        std::invoke(prefetch, *state_.segments[candidate.address.segment], candidate.address.doc, query_.fields);
      }
    }
    if (!order_.uses_score()) {
      add_scores(best);
    }
    result_.hits.reserve(best.size());
    for (const Candidate& candidate : best) {
      result_.hits.push_back(read_hit(view_, query_, order_, candidate, deadline_));
    }
    if (groups_) {
      groups_->describe(best, result_.hits, deadline_);
    }
  }

  void add_scores(std::span<Candidate> candidates) {
    std::vector<Candidate*> by_address(candidates.size());
    std::ranges::transform(candidates, by_address.begin(), [](Candidate& candidate) { return &candidate; });
    std::ranges::sort(by_address, {}, &Candidate::address);
    PerDoc<DocId> docs;
    PerDoc<double> scores;
    for (std::span<Candidate*> rest = by_address; !rest.empty();) {
      const std::uint32_t segment = rest[0]->address.segment;
      std::size_t count = 0;
      for (; count < std::min(rest.size(), kRunSize) && rest[count]->address.segment == segment; ++count) {
        docs[count] = rest[count]->address.doc;
      }
      matchers_[segment]->score({docs.data(), count}, Precision::exact, scores.data());
      for (std::size_t i = 0; i < count; ++i) {
        rest[i]->score = scores[i];
      }
      rest = rest.subspan(count);
    }
  }

  const index::ReadView& view_;
  const index::CollectionState& state_;
  const ColumnQuery& query_;
  Deadline deadline_;
  HeldMemory collectors_;
  MatchRules rules_;
  std::optional<MatchRules> pinned_rules_;
  std::vector<LooseRefines> loose_;
  std::optional<FilterCache> filter_cache_;
  HitOrder order_;
  TopHits top_;
  std::vector<FacetCounter> facets_;
  std::vector<Aggregator> aggregators_;
  std::optional<GroupTable> groups_;
  std::vector<std::optional<SegmentQuery>> matchers_;  ///< by segment
  ColumnResult result_;
};

/// Searches once for the hits and once for each field whose facets ignore a refine. Without words, that lets the first
/// draw on the refines' value orders and the others on the cache, where one search would visit every document.
ColumnResult search_refines_apart(const index::ReadView& view, const ColumnQuery& query, Deadline deadline) {
  const auto is_refined = [&](const FacetQuery& facet) {
    return std::ranges::count(query.refines, facet.field, &Refine::field) != 0;
  };
  ColumnQuery part = query;
  std::erase_if(part.facets, is_refined);
  ColumnResult result = Execution(view, part, deadline).run();
  for (std::size_t i = 0; i < query.facets.size(); ++i) {
    if (is_refined(query.facets[i])) {
      part = {.collection = query.collection,
              .filter = query.filter,
              .refines = query.refines,
              .now = query.now,
              .limit = 0,
              .count = false,
              .facets = {query.facets[i]}};
      std::erase_if(part.refines, [&](const Refine& refine) { return refine.field == query.facets[i].field; });
      result.facets.insert(result.facets.begin() + i, std::move(Execution(view, part, deadline).run().facets[0]));
    }
  }
  return result;
}

}  // namespace

ColumnResult search(const index::ReadView& view, const ColumnQuery& query, Deadline deadline) {
  if (query.text.clauses.empty() && !query.refines.empty() && !query.group_by && !query.neighbours) {
    return search_refines_apart(view, query, deadline);
  }
  return Execution(view, query, deadline).run();
}

index::Selections select(const index::ReadView& view, const ColumnQuery& query, Deadline deadline) {
  const MatchRules rules(view, query);
  const auto& segments = view.state(query.collection).segments;
  index::Selections selections;
  selections.reserve(segments.size());
  if (query.text.clauses.empty()) {
    const FilterCache cache(rules.collection, rules.filters, deadline);
    for (const auto& segment : segments) selections.push_back(cache.select(*segment));
    return selections;
  }
  for (const auto& segment : segments) {
    SegmentQuery matcher(*segment, rules, deadline);
    std::vector<DocId> docs;
    for (Matches matches(matcher, 0, segment->size()); !matches.done();) {
      const Docs run = matches.next();
      docs.insert(docs.end(), run.begin(), run.end());
    }
    selections.push_back(std::make_shared<const index::Selection>(*segment, std::move(docs)));
  }
  return selections;
}

}  // namespace freshet::execute
