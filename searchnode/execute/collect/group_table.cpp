#include "searchnode/execute/collect/group_table.h"

#include <algorithm>
#include <numeric>

namespace freshet::execute {

void GroupTable::begin(const Segment& segment, std::size_t expected) {
  const index::DocValues* values = reader_.emplace(segment, grouping_.field).values();
  const std::size_t ordinals = values != nullptr ? values->dictionary().size() : 0;
  by_ordinal_.assign(ordinals <= 8 * expected ? ordinals : 0, index::kNoOrdinal);
}

std::uint32_t GroupTable::id_of(const ScalarView& value) {
  const std::uint32_t id = labels_.id_of({value});
  groups_.resize(labels_.size());
  return id;
}

void GroupTable::identify(Docs docs, std::uint32_t* groups) {
  for (const DocId doc : docs) {
    const index::Number ordinal = by_ordinal_.empty() ? index::Number() : reader_->values()->numbers()[doc];
    if (ordinal && by_ordinal_[*ordinal] == index::kNoOrdinal) {
      by_ordinal_[*ordinal] = id_of(reader_->scalar_of(*ordinal));
    }
    *groups++ = ordinal ? by_ordinal_[*ordinal] : id_of(reader_->value(doc));
  }
}

void GroupTable::add(SegmentQuery& query, std::uint32_t segment, Docs docs) {
  PerDoc<std::uint32_t> ids;
  PerDoc<double> scores{};
  PerDoc<std::int64_t> ranks;
  query.deadline().spend(8 * docs.size());
  identify(docs, ids.data());
  if (order_.uses_score()) {
    query.score(docs, Precision::exact, scores.data());
  }
  order_.find_ranks(segment, docs, scores.data(), ranks.data());
  for (std::size_t i = 0; i < docs.size(); ++i) {
    const Candidate candidate{ranks[i], scores[i], {segment, docs[i]}};
    Members& group = groups_[ids[i]];
    if (group.count++ == 0 || order_.precedes(candidate, group.first)) {
      group.first = candidate;
    }
  }
}

std::uint64_t GroupTable::total() const {
  return std::ranges::count_if(groups_, [](const Members& group) { return group.count != 0; });
}

void GroupTable::offer_heads(TopHits& top) {
  std::vector<ScalarView> skipped(grouping_.skip.size());
  std::ranges::transform(grouping_.skip, skipped.begin(), view_of);
  const auto less = [](const ScalarView& a, const ScalarView& b) { return compare_views(a, b) < 0; };
  std::sort(skipped.begin(), skipped.end(), less);
  for (std::uint32_t id = 0; id < groups_.size(); ++id) {
    if (groups_[id].count != 0 && !std::binary_search(skipped.begin(), skipped.end(), labels_[id].value, less)) {
      top.offer(groups_[id].first);
    }
  }
}

void GroupTable::describe(const Segment& segment, DocId doc, Hit& hit) {
  const ScalarView value = FieldReader(segment, grouping_.field).value(doc);
  hit.group = copy_of(value);
  hit.group_count = groups_[id_of(value)].count;
}

std::vector<Group> GroupTable::list(std::vector<std::uint32_t>& places) const {
  std::vector<std::uint32_t> ids(groups_.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::sort(ids.begin(), ids.end(),
            [&](auto a, auto b) { return compare_views(labels_[a].value, labels_[b].value) < 0; });
  std::vector<Group> listed;
  places.resize(ids.size());
  for (const std::uint32_t id : ids) {
    places[id] = listed.size();
    const Members& group = groups_[id];
    listed.push_back({copy_of(labels_[id].value), group.count, group.count != 0 && !order_.is_unseen(group.first)});
  }
  return listed;
}

}  // namespace freshet::execute
