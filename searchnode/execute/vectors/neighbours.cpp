#include "searchnode/execute/vectors/neighbours.h"

#include <algorithm>

#include "common/runtime/error.h"
#include "searchnode/execute/field_reader.h"
#include "searchnode/execute/vectors/nearest_search.h"

namespace freshet::execute {
namespace {

std::vector<Neighbour> as_neighbours(const index::CollectionState& state, std::span<const NearDoc> docs,
                                     const std::optional<FieldRef>& distinct) {
  std::vector<Neighbour> neighbours;
  neighbours.reserve(docs.size());
  for (const NearDoc& near : docs) {
    const Segment& segment = *state.segments[near.address.segment];
    neighbours.push_back({Key(segment.keys()[near.address.doc]), near.similarity,
                          distinct ? copy_of(FieldReader(segment, *distinct).value(near.address.doc)) : Scalar()});
  }
  return neighbours;
}

}  // namespace

void find_neighbours(const ReadView& view, const Task& task, Deadline deadline, TaskResult& reply) {
  const NearestRequest& request = *task.nearest;
  const Collection& collection = view.collection(task.query.collection);
  if (request.field >= collection.fields.size() || request.vector.empty() ||
      collection.fields[request.field].dimensions != request.vector.size()) {
    throw FormatError("a query message has a vector that fits no field");
  }
  const Filter current = task.query.now && collection.expires ? unexpired(collection, *task.query.now) : Filter{};
  const std::array filters{&task.query.filter, &current};
  const index::CollectionState& state = view.state(task.query.collection);
  reply.result.next = view.next();

  // How many documents make up so many groups shows only once they are found.
  constexpr std::size_t kMost = kMaxNeighbours + 1;
  for (std::size_t wanted = std::min<std::size_t>((request.count + 1) * (request.distinct ? 4 : 1), kMost);;) {
    const std::vector<NearDoc> docs = search_nearest(state, filters, request, wanted, deadline);
    reply.neighbours = as_neighbours(state, docs, request.distinct);
    const Cut cut = keep_nearest(reply.neighbours, request.count);
    reply.next_similarity = cut.next_similarity;
    if (cut.next_similarity || docs.size() < wanted) break;
    wanted = std::min(2 * wanted * (request.count + 1) / cut.counted, kMost);
  }
  deadline.hold(reply.neighbours.size() * sizeof(Neighbour));
}

bool any_is_near(const Segment& segment, Docs docs, const NearestRequest& request) {
  const index::VectorValues& vectors = *segment.vectors(request.field);
  const index::VectorScorer scorer(vectors.space(), request.vector);
  return std::ranges::any_of(docs, [&](DocId doc) {
    const index::VectorEntry entry = vectors.entry_of(doc);
    if (entry == index::kNoEntry) return false;
    double closeness = 0;
    scorer.score(std::array{vectors.value_at(entry)}, &closeness);
    return !request.min_similarity || scorer.similarity(closeness) >= *request.min_similarity;
  });
}

}  // namespace freshet::execute
