#include "searchnode/execute/term_groups.h"

#include <vector>

#include "searchnode/execute/collect/group_ids.h"
#include "searchnode/execute/segment_query.h"

namespace freshet::execute {

void count_term_groups(const index::ReadView& view, const ColumnQuery& scope, std::span<const FieldIndex> fields,
                       std::span<FoundTerm> terms, Deadline deadline) {
  const index::CollectionState& state = view.state(scope.collection);
  const MatchRules rules(view, scope);
  GroupIds ids(state, *scope.group_by);
  std::vector<std::optional<SegmentQuery>> matchers(state.segments.size());
  for (std::uint32_t segment = 0; segment < state.segments.size(); ++segment) {
    ids.expect(segment, matchers[segment].emplace(*state.segments[segment], rules, deadline).estimate());
  }
  std::vector<DocId> docs;
  std::vector<const FoundTerm*> counted_for;  // by group
  PerDoc<std::uint32_t> groups;
  for (FoundTerm& term : terms) {
    term.documents = 0;
    for (std::uint32_t segment = 0; segment < state.segments.size(); ++segment) {
      docs.clear();
      for (const FieldIndex field : matchers[segment]->estimate() != 0 ? fields : std::span<const FieldIndex>()) {
        const index::TextIndex& text = *state.segments[segment]->text(field);
        if (const Ordinal ordinal = text.terms.find(term.text); ordinal != index::kNoOrdinal) {
          text.postings.for_each(ordinal, [&](DocId doc, std::uint32_t /*tf*/) { docs.push_back(doc); });
        }
      }
      index::sort_unique(docs);
      for (std::size_t at = 0; at < docs.size(); at += kRunSize) {
        const Docs matches = matchers[segment]->keep({&docs[at], std::min(kRunSize, docs.size() - at)});
        ids.identify(segment, matches, groups.data());
        counted_for.resize(ids.size());
        for (const std::uint32_t group : std::span(groups).first(matches.size())) {
          term.documents += std::exchange(counted_for[group], &term) != &term ? 1 : 0;
        }
      }
    }
    deadline.spend(64);
  }
}

}  // namespace freshet::execute
