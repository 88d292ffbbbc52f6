#include "searchnode/execute/collect/group_details.h"

#include <algorithm>
#include <deque>

#include "searchnode/execute/collect/facet_counter.h"
#include "searchnode/execute/collect/group_ids.h"
#include "searchnode/execute/collect/read_hit.h"
#include "searchnode/execute/collect/top_hits.h"
#include "searchnode/query/groups.h"

namespace freshet::execute {
namespace {

/// What is gathered of one group.
struct GroupContents {
  TopHits best;
  std::vector<FacetCounter> facets = {};
  std::vector<DocId> docs = {};  ///< of the current segment
  std::uint64_t count = 0;
};

class GroupDetails {
 public:
  GroupDetails(const ReadView& view, const ColumnQuery& query, const HitOrder& order, Deadline& deadline)
      : view_(view),
        query_(query),
        order_(order),
        deadline_(deadline),
        counters_(deadline),
        ids_(view.state(query.collection), *query.group_by) {}

  void run(std::span<const Candidate> heads, std::span<Hit> hits) {
    for (const Candidate& head : heads) {
      ids_.id_of(head.address);  // Ids count from 0 as they come, so each group's is its hit's place.
      GroupContents& group = groups_.emplace_back(GroupContents{{order_, query_.group_by->hits}});
      for (const FacetQuery& facet : query_.group_by->facets) {
        group.facets.emplace_back(facet, nullptr);
      }
    }
    const Filter of_page = in_groups_of(*query_.group_by, hits);
    MatchRules rules(view_, query_);
    rules.filters.push_back(&of_page);
    for (const Refine& refine : query_.refines) {
      rules.filters.push_back(&refine.filter);
    }
    add_matches(rules);
    if (!query_.pins.empty()) {
      add_matches(MatchRules(rules, MatchRules::Pinned{}));
    }
    for (std::size_t i = 0; i < hits.size(); ++i) {
      describe(groups_[i], hits[i]);
    }
  }

 private:
  void add_matches(const MatchRules& rules) {
    const auto& segments = view_.state(query_.collection).segments;
    for (std::uint32_t segment = 0; segment < segments.size(); ++segment) {
      SegmentQuery matcher(*segments[segment], rules, deadline_);
      for (Matches matches(matcher, 0, matcher.segment().size()); !matches.done();) {
        add(matcher, segment, matches.next());
      }
      count_segment(matcher.segment());
    }
  }

  void add(SegmentQuery& matcher, std::uint32_t segment, Docs docs) {
    PerDoc<std::uint32_t> places;
    ids_.identify(segment, docs, places.data());
    for (std::size_t i = 0; i < docs.size(); ++i) {
      groups_.at(places[i]).docs.push_back(docs[i]);
    }
    if (query_.group_by->hits == 0 || docs.empty()) {
      return;
    }
    PerDoc<double> scores;
    PerDoc<std::int64_t> ranks;
    matcher.score(docs, Precision::exact, scores.data());
    order_.find_ranks(segment, docs, scores.data(), ranks.data());
    for (std::size_t i = 0; i < docs.size(); ++i) {
      groups_[places[i]].best.offer({ranks[i], scores[i], {segment, docs[i]}});
    }
  }

  void count_segment(const Segment& segment) {
    std::size_t bytes = 0;
    for (GroupContents& group : groups_) {
      for (FacetCounter& facet : group.docs.empty() ? std::span<FacetCounter>() : group.facets) {
        facet.begin(segment, group.docs.size());
        for (std::size_t at = 0; at < group.docs.size(); at += kRunSize) {
          facet.add(Docs(group.docs).subspan(at, std::min(kRunSize, group.docs.size() - at)), nullptr);
        }
        deadline_.spend(64 + group.docs.size());
        bytes += facet.memory_bytes();
      }
      counters_.grow_to(bytes);
      group.count += group.docs.size();
      group.docs.clear();
    }
  }

  void describe(GroupContents& group, Hit& hit) {
    hit.group_count = group.count;
    for (const Candidate& candidate : std::move(group.best).in_order()) {
      hit.group_hits.push_back(read_hit(view_, query_, order_, candidate, deadline_));
    }
    for (FacetCounter& facet : group.facets) {
      hit.group_facets.push_back(facet.finish({}));
      deadline_.hold(heap_bytes(hit.group_facets.back()));
    }
  }

  const ReadView& view_;
  const ColumnQuery& query_;
  const HitOrder& order_;
  Deadline& deadline_;
  HeldMemory counters_;
  GroupIds ids_;
  std::deque<GroupContents> groups_;
};

}  // namespace

void add_group_details(const ReadView& view, const ColumnQuery& query, const HitOrder& order,
                       std::span<const Candidate> heads, std::span<Hit> hits, Deadline& deadline) {
  GroupDetails(view, query, order, deadline).run(heads, hits);
}

}  // namespace freshet::execute
