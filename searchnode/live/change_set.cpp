#include "searchnode/live/change_set.h"

#include <algorithm>
#include <map>

#include "searchnode/analysis/stemmer.h"
#include "searchnode/execute/collect/hit_order.h"
#include "searchnode/execute/segment_query.h"
#include "searchnode/execute/vectors/neighbours.h"
#include "searchnode/index/lexicon.h"
#include "searchnode/live/counted_values.h"
#include "searchnode/query/sort_order.h"

namespace freshet::live {

/// The touched documents of one collection in one view, ordered by address.
struct TouchedDocs {
  std::vector<index::DocAddress> addresses;
  std::vector<std::optional<index::DocAddress>> counterparts;  ///< where each is in the other view
  std::vector<FieldMask> changed;
};

namespace {

using index::DocAddress;
using index::DocId;
using index::kEveryField;
/// Where a document is before and after.
using Places = std::array<std::optional<DocAddress>, 2>;

/// Calls `visit(matcher, segment, docs)` with runs of the touched documents that match, until it returns true. It
/// passes over those in which no field of `read` has changed.
template <typename Visit>
bool any_match(const index::ReadView& view, const TouchedDocs& touched, const execute::MatchRules& rules,
               FieldMask read, Visit visit) {
  std::vector<DocAddress> addresses;
  for (std::size_t i = 0; i < touched.addresses.size(); ++i) {
    if ((touched.changed[i] & read) != 0) addresses.push_back(touched.addresses[i]);
  }
  execute::Deadline never;
  index::PerDoc<index::DocId> run;
  for (auto at = addresses.begin(); at != addresses.end();) {
    const std::uint32_t segment = at->segment;
    execute::SegmentQuery matcher(*view.state(rules.query.collection).segments[segment], rules, never);
    while (at != addresses.end() && at->segment == segment) {
      std::size_t count = 0;
      for (; count < run.size() && at != addresses.end() && at->segment == segment; ++at) {
        run[count++] = at->doc;
      }
      const std::span<index::DocId> matches =
          matcher.estimate() == 0 ? std::span<index::DocId>() : matcher.keep({run.data(), count});
      if (!matches.empty() && visit(matcher, segment, matches)) {
        return true;
      }
    }
  }
  return false;
}

/// Whether one of some matches stands at or before `last`.
bool reaches(const execute::HitOrder& order, const ColumnQuery& query, const SortPosition& last,
             execute::SegmentQuery& matcher, std::uint32_t segment, index::Docs docs) {
  index::PerDoc<double> scores;
  index::PerDoc<std::int64_t> ranks;
  matcher.score(docs, execute::Precision::exact, scores.data());
  order.find_ranks(segment, docs, scores.data(), ranks.data());
  const std::int64_t last_rank = order.rank_of(order.lead_value(last));
  for (std::size_t i = 0; i < docs.size(); ++i) {
    if (ranks[i] <= last_rank &&
        !precedes(query.sort, last, order.position_of({ranks[i], scores[i], {segment, docs[i]}}))) {
      return true;
    }
  }
  return false;
}

/// The updates of one document.
struct Updates {
  Sequence first{};
  Sequence last{};
  FieldMask changed = 0;
};

}  // namespace

struct ChangeSet::Parts {
  /// Before, then after.
  std::array<index::ReadView, 2> views;
  std::map<CollectionIndex, std::array<TouchedDocs, 2>> touched = {};
  std::map<CollectionIndex, std::vector<Updates>> repeated = {};  ///< of the documents with several updates

  const index::Segment& segment(std::size_t side, CollectionIndex collection, index::DocAddress address) const {
    return *views[side].state(collection).segments[address.segment];
  }

  /// One update may have written the values that were there. Several may have undone each other, unseen by either view.
  FieldMask changed(CollectionIndex collection, const Places& places, const Updates& updates) const {
    if (!places[0] || !places[1]) return kEveryField;
    const index::Segment& before = segment(0, collection, *places[0]);
    const index::Segment& after = segment(1, collection, *places[1]);
    if (!before.same_as(after)) return kEveryField;
    if (updates.first != updates.last) return updates.changed;
    FieldMask mask = 0;
    for (FieldIndex field = 0; field < before.fields(); ++field) {
      const bool is_shared = before.values(field) == after.values(field);
      if (!is_shared && before.value(places[0]->doc, field) != after.value(places[1]->doc, field))
        mask |= index::mask_of(field);
    }
    return mask;
  }

  /// Whether the same documents match on both sides, and count in the same buckets. `matches` are in order.
  bool count_alike(const ColumnQuery& query, const std::array<std::vector<index::DocAddress>, 2>& matches) const {
    const TouchedDocs& before = touched.at(query.collection)[0];
    const CountedValues counted(query, views[0].collection(query.collection));
    const auto counts_alike = [&](DocAddress address) {
      const auto now =
          before.counterparts[std::ranges::lower_bound(before.addresses, address) - before.addresses.begin()];
      return now && std::ranges::binary_search(matches[1], *now) &&
             counted.are_same({&segment(0, query.collection, address), address.doc},
                              {&segment(1, query.collection, *now), now->doc});
    };
    return matches[0].size() == matches[1].size() && std::ranges::all_of(matches[0], counts_alike);
  }
};

ChangeSet::ChangeSet(index::ReadView before, index::ReadView after, std::span<const index::ChangedKey> keys) {
  const auto parts = std::make_shared<Parts>(Parts{{std::move(before), std::move(after)}});
  std::map<std::pair<CollectionIndex, std::string_view>, Updates> by_key;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Sequence at = parts->views[0].next() + i;
    Updates& updates = by_key.try_emplace({keys[i].collection, keys[i].key}, Updates{at}).first->second;
    updates.last = at;
    updates.changed |= keys[i].written;
  }
  std::array<std::map<std::pair<CollectionIndex, DocAddress>, std::pair<Places, FieldMask>>, 2> found;
  for (auto& [name, updates] : by_key) {
    const auto [collection, key] = name;
    const Places places{parts->views[0].state(collection).find(key), parts->views[1].state(collection).find(key)};
    updates.changed = parts->changed(collection, places, updates);
    if (updates.first != updates.last) parts->repeated[collection].push_back(updates);
    for (std::size_t side = 0; side < 2; ++side) {
      if (places[side]) found[side][{collection, *places[side]}] = {places, updates.changed};
    }
  }
  for (std::size_t side = 0; side < 2; ++side) {
    for (const auto& [place, change] : found[side]) {
      TouchedDocs& docs = parts->touched[place.first][side];
      docs.addresses.push_back(place.second);
      docs.counterparts.push_back(change.first[1 - side]);
      docs.changed.push_back(change.second);
    }
  }
  parts_ = parts;
}

std::vector<CollectionIndex> ChangeSet::collections() const {
  std::vector<CollectionIndex> collections;
  collections.reserve(parts_->touched.size());
  for (const auto& [collection, docs] : parts_->touched) {
    collections.push_back(collection);
  }
  return collections;
}

std::vector<DocRef> ChangeSet::documents(CollectionIndex collection) const {
  std::vector<DocRef> docs;
  for (std::size_t side = 0; side < 2; ++side) {
    const TouchedDocs& touched = parts_->touched.at(collection)[side];
    for (std::size_t i = 0; i < touched.addresses.size(); ++i) {
      const DocAddress address = touched.addresses[i];
      docs.push_back({&parts_->segment(side, collection, address), address.doc, touched.changed[i]});
    }
  }
  return docs;
}

bool ChangeSet::touches(const ColumnQuery& query) const {
  return alters(query, std::nullopt);
}

bool ChangeSet::alters(const ColumnQuery& query, const std::optional<SortPosition>& last) const {
  const auto touched = parts_->touched.find(query.collection);
  if (touched == parts_->touched.end()) {
    return false;
  }
  const execute::MatchRules rules(parts_->views[0], query);
  const FieldMask read = fields_read(query, rules.collection);
  std::array<std::vector<index::DocAddress>, 2> matches;
  for (std::size_t side = 0; side < 2; ++side) {
    const index::ReadView& view = parts_->views[side];
    const auto decides = [&](execute::SegmentQuery& matcher, std::uint32_t segment, index::Docs docs) {
      for (const index::DocId doc : docs) {
        matches[side].push_back({segment, doc});
      }
      // Any document of a group counts in its hit, wherever it stands itself.
      if (query.group_by) return true;
      return query.limit > 0 &&
             (!last || reaches(execute::HitOrder(view, query), query, *last, matcher, segment, docs));
    };
    if (any_match(view, touched->second[side], rules, read, decides)) {
      return true;
    }
  }
  return (query.count || !query.facets.empty() || !query.aggregates.empty()) && !parts_->count_alike(query, matches);
}

bool ChangeSet::reaches_near(const Task& task) const {
  const auto touched = parts_->touched.find(task.query.collection);
  if (touched == parts_->touched.end()) {
    return false;
  }
  const execute::MatchRules rules(parts_->views[0], task.query);
  const FieldMask read = fields_read(task, rules.collection);
  const auto is_near = [&](execute::SegmentQuery& matcher, std::uint32_t, index::Docs docs) {
    return execute::any_is_near(matcher.segment(), docs, *task.nearest);
  };
  return any_match(parts_->views[0], touched->second[0], rules, read, is_near) ||
         any_match(parts_->views[1], touched->second[1], rules, read, is_near);
}

bool ChangeSet::hides_state_from(const Task& task, Sequence since) const {
  const auto found = parts_->repeated.find(task.query.collection);
  if (found == parts_->repeated.end() || task.stats_request) return false;
  const Collection& collection = parts_->views[0].collection(task.query.collection);
  FieldMask read = fields_read(task, collection);
  // Documents that are named by key match in both views, where `alters` sees them.
  if (read == kEveryField && !task.nearest) read = index::kWholeDocument | fields_counted(task.query, collection);
  return std::ranges::any_of(found->second, [&](const Updates& updates) {
    return updates.first < since && since <= updates.last && (updates.changed & read) != 0;
  });
}

bool ChangeSet::changes_text(CollectionIndex collection) const {
  return parts_->views[1].state(collection).text_unchanged_since > parts_->views[0].next();
}

bool ChangeSet::changes_forms(const Task& task) const {
  const CollectionIndex collection = task.query.collection;
  if (!task.stats_request || !changes_text(collection)) {
    return false;
  }
  const index::Lexicon before(parts_->views[0], collection);
  const index::Lexicon after(parts_->views[1], collection);
  return std::ranges::any_of(task.stats_request->fields, [&](FieldIndex field) {
    const std::string& language = parts_->views[1].collection(collection).fields[field].language;
    return std::ranges::any_of(task.stats_request->lookups, [&](const TermLookup& lookup) {
      if (lookup.kind == TermLookup::Kind::splits)
        return before.splits(field, lookup.text) != after.splits(field, lookup.text);
      if (lookup.kind != TermLookup::Kind::forms) return false;
      const std::string stem(analysis::Stemmer::of_this_thread(language).stem(lookup.text));
      return !std::ranges::equal(before.forms(field, stem), after.forms(field, stem), {}, &index::TermCount::term,
                                 &index::TermCount::term);
    });
  });
}

bool changes_forms(const ChangeSet& changes, const ColumnRequest& request) {
  return std::ranges::any_of(request.tasks, [&](const TaskPtr& task) { return changes.changes_forms(*task); });
}

bool hides_state_from(const ChangeSet& changes, const ColumnRequest& request, Sequence since) {
  return std::ranges::any_of(request.tasks,
                             [&](const TaskPtr& task) { return changes.hides_state_from(*task, since); });
}

bool counts_all(const ColumnQuery& query) {
  return query.filter.passes_all() && !query.now;
}

bool touches(const ChangeSet& changes, const ColumnRequest& request) {
  return std::ranges::any_of(request.tasks, [&](const TaskPtr& task) {
    const ColumnQuery& query = task->query;
    if (task->nearest) {
      return changes.reaches_near(*task);
    }
    if (!task->stats_request) {
      return changes.alters(query, task->last);
    }
    return changes.changes_text(query.collection) || (!counts_all(query) && changes.touches(query));
  });
}

}  // namespace freshet::live
