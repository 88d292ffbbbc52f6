#include "searchnode/index/write/merger.h"

#include <algorithm>

namespace freshet::index {
namespace {

std::size_t place_of(const CollectionState& collection, const Segment& segment) {
  const auto found = std::ranges::find_if(collection.segments, [&](const auto& one) { return one->same_as(segment); });
  invariant(found != collection.segments.end(), "a claimed segment stays in its collection");
  return found - collection.segments.begin();
}

/// Does to `merged` what has been done to `sources` since they were taken, and brings those up to date too.
void catch_up(Segment& merged, const DocMap& map, std::vector<Segment>& sources, const CollectionState& collection) {
  for (std::size_t source = 0; source < sources.size(); ++source) {
    const Segment& now = *collection.segments[place_of(collection, sources[source])];
    const std::vector<DocId>& targets = map.targets[source];
    for (const DocId doc : now.deleted_since(sources[source])) {
      merged.erase(targets[doc]);
    }
    for (FieldIndex field = 0; field < now.fields(); ++field) {
      if (const DocValues* values = now.values(field)) {
        values->for_each_difference(*sources[source].values(field), [&](DocId doc) {
          if (!now.is_deleted(doc)) {
            merged.set(targets[doc], field, (*values)[doc]);
          }
        });
      }
    }
    sources[source] = now;
  }
}

DocValues rebuilt_values(const DocValues& values) {
  if (values.dictionary().added() == 0) {
    return values;
  }
  std::vector<DocAddress> same(values.numbers().size());
  for (DocId doc = 0; doc < same.size(); ++doc) {
    same[doc].doc = doc;
  }
  return {std::array{&values}, same};
}

}  // namespace

/// Keeps other threads from rewriting some segments.
class Merger::Claim {
 public:
  /// Releases `lock`, which holds the claims' mutex.
  Claim(Merger& merger, std::vector<Segment> segments, std::unique_lock<std::mutex>& lock)
      : merger_(merger), segments_(std::move(segments)) {
    for (const Segment& segment : segments_) {
      merger_.claimed_.push_back(&segment.keys());
    }
    lock.unlock();
  }
  Claim(const Claim&) = delete;
  ~Claim() {
    const std::lock_guard lock(merger_.claims_mutex_);
    for (const Segment& segment : segments_) {
      std::erase(merger_.claimed_, &segment.keys());
    }
  }

  const std::vector<Segment>& segments() const { return segments_; }

 private:
  Merger& merger_;
  std::vector<Segment> segments_;  ///< held so that they are freed outside every lock
};

bool Merger::is_claimed(const Segment& segment) const {
  return std::ranges::find(claimed_, &segment.keys()) != claimed_.end();
}

std::vector<Segment> Merger::choose(const CollectionState& collection, const MergeRule& rule) const {
  std::vector<const Segment*> free;
  std::vector<SegmentSize> sizes;
  for (const Shared<Segment>& segment : collection.segments) {
    if (!is_claimed(*segment)) {
      free.push_back(&*segment);
      sizes.push_back(
          {segment->live(), segment->deleted(), segment->memory_bytes() * segment->live() / segment->size()});
    }
  }
  std::vector<Segment> chosen;
  for (const std::size_t i : choose_merge(sizes, rule)) {
    chosen.push_back(*free[i]);
  }
  // With serial keys, postings then come out in order.
  std::ranges::sort(chosen, {}, [](const Segment& segment) { return segment.keys()[0]; });
  return chosen;
}

std::uint64_t Merger::merge(const MergeRule& rule) {
  std::unique_lock lock(claims_mutex_);
  std::shared_ptr<const ColumnState> state = versions_.snapshot();
  for (CollectionIndex collection = 0; collection < state->collections.size(); ++collection) {
    if (std::vector<Segment> sources = choose(*state->collections[collection], rule); !sources.empty()) {
      const Claim claim(*this, sources, lock);
      state.reset();
      std::uint64_t documents = 0;
      for (const Segment& source : sources) {
        documents += source.size();
      }
      merge(collection, std::move(sources));
      return documents;
    }
  }
  return 0;
}

void Merger::merge(CollectionIndex collection, std::vector<Segment> sources) {
  DocMap map;
  Segment merged(sources, ordered_from_, map);
  for (int round = 0; round < 2; ++round) {
    catch_up(merged, map, sources, *versions_.snapshot()->collections[collection]);
  }
  Versions::Turn turn(versions_);
  catch_up(merged, map, sources, *turn.state().collections[collection]);
  turn.change([&](ColumnState& state) {
    CollectionState& changed = state.collections[collection].edit();
    for (const Segment& source : sources) {
      changed.segments.erase(changed.segments.begin() + place_of(changed, source));
    }
    if (merged.live() != 0) {
      // The largest first: they most likely hold a key, and give a search the best hits to beat.
      const auto smaller = [&](const Shared<Segment>& other) { return other->size() < merged.size(); };
      const auto place = std::ranges::find_if(changed.segments, smaller);
      changed.segments.emplace(place, std::move(merged));
    }
  });
}

bool Merger::refresh_fields() {
  struct FieldPlace {
    CollectionIndex collection;
    FieldIndex field;
  };
  std::unique_lock lock(claims_mutex_);
  std::vector<Segment> segments;
  std::vector<FieldPlace> needs_rebuild;
  const std::shared_ptr<const ColumnState> state = versions_.snapshot();
  for (CollectionIndex collection = 0; collection < state->collections.size(); ++collection) {
    for (const Shared<Segment>& segment : state->collections[collection]->segments) {
      for (FieldIndex field = 0; field < segment->fields(); ++field) {
        if (segment->values(field) != nullptr && segment->values(field)->needs_rebuild() && !is_claimed(*segment)) {
          segments.push_back(*segment);
          needs_rebuild.push_back({collection, field});
        }
      }
    }
  }
  const Claim claim(*this, std::move(segments), lock);
  for (std::size_t i = 0; i < needs_rebuild.size(); ++i) {
    refresh(needs_rebuild[i].collection, claim.segments()[i], needs_rebuild[i].field);
  }
  return !needs_rebuild.empty();
}

void Merger::refresh(CollectionIndex collection, const Segment& segment, FieldIndex field) {
  const auto values_in = [&](const ColumnState& state) -> DocValues {
    const CollectionState& segments = *state.collections[collection];
    return *segments.segments[place_of(segments, segment)]->values(field);
  };
  DocValues seen = values_in(*versions_.snapshot());
  DocValues fresh = rebuilt_values(seen);
  if (segment.size() >= ordered_from_) {
    fresh.build_order();
  }
  const auto catch_up_with = [&](DocValues now) {
    fresh.catch_up(seen, now);
    seen = std::move(now);
  };
  catch_up_with(values_in(*versions_.snapshot()));
  Versions::Turn turn(versions_);
  catch_up_with(values_in(turn.state()));
  turn.change([&](ColumnState& state) {
    CollectionState& changed = state.collections[collection].edit();
    changed.segments[place_of(changed, segment)].edit().replace_values(field, std::move(fresh));
  });
}

}  // namespace freshet::index
