#include <algorithm>

#include "common/schema/keyword.h"
#include "searchnode/index/checkpoint.h"
#include "searchnode/index/column_index.h"

namespace freshet::index {

const Generation& ReadView::generation() const {
  return *state_->generation;
}

const Collection& ReadView::collection(CollectionIndex collection) const {
  return generation().schema.collections.at(collection);
}

Column ReadView::column() const {
  return state_->column;
}

Sequence ReadView::next() const {
  return state_->next;
}

Sequence ReadView::unchanged_since(CollectionIndex collection) const {
  return state(collection).unchanged_since;
}

const CollectionState& ReadView::state(CollectionIndex collection) const {
  return *state_->collections.at(collection);
}

std::uint64_t ReadView::documents(CollectionIndex collection) const {
  std::uint64_t sum = 0;
  for (const auto& segment : state(collection).segments) {
    sum += segment->live();
  }
  return sum;
}

std::size_t ReadView::segments() const {
  std::size_t sum = 0;
  for (const auto& collection : state_->collections) {
    sum += collection->segments.size();
  }
  return sum;
}

std::size_t ReadView::memory_bytes() const {
  std::size_t sum = 0;
  for (const auto& collection : state_->collections) {
    for (const auto& segment : collection->segments) {
      sum += segment->memory_bytes();
    }
  }
  return sum;
}

std::optional<Update> ReadView::document(CollectionIndex collection, std::string_view key) const {
  const std::optional<DocAddress> address = state(collection).find(key);
  if (!address) {
    return std::nullopt;
  }
  Update put{.collection = collection};
  state(collection).segments[address->segment]->read(address->doc, put);
  restore_spellings(this->collection(collection), put);
  return put;
}

void ReadView::for_each_document(CollectionIndex collection, std::optional<std::string_view> after,
                                 const std::function<bool(const Update&)>& visit) const {
  struct Place {
    const Segment* segment;
    DocId doc;
  };
  std::vector<Place> places;
  for (const auto& segment : state(collection).segments) {
    places.push_back({&*segment, after ? segment->keys().list().upper_bound(*after) : 0});
  }
  for (Update put{.collection = collection};;) {
    std::erase_if(places, [](const Place& place) { return place.doc == place.segment->size(); });
    if (places.empty()) {
      return;
    }
    Place& least = *std::ranges::min_element(places, {}, [](const Place& at) { return at.segment->keys()[at.doc]; });
    if (const DocId doc = least.doc++; !least.segment->is_deleted(doc)) {
      least.segment->read(doc, put);
      restore_spellings(this->collection(collection), put);
      if (!visit(put)) {
        return;
      }
    }
  }
}

void ReadView::write_checkpoint(std::ostream& out) const {
  index::write_checkpoint(*state_, out);
}

}  // namespace freshet::index
