#include "searchnode/index/segment/vector_values.h"

#include <algorithm>

namespace freshet::index {

VectorValues::VectorValues(const Field& field, ValuesByDoc values)
    : space_(VectorSpace::of(field)), entries_(values.size(), kNoEntry) {
  std::vector<const char*> present;
  std::vector<DocId> docs;
  for (DocId doc = 0; doc < values.size(); ++doc) {
    if (const auto* value = std::get_if<std::string>(values[doc])) {
      present.push_back(value->data());
      docs.push_back(doc);
    }
  }
  fill(present, docs, {}, {});
}

VectorValues::VectorValues(std::span<const VectorValues* const> sources, const DocMap& map)
    : space_(sources[0]->space_), entries_(map.origins.size(), kNoEntry) {
  const VectorValues* largest = *std::ranges::max_element(sources, {}, &VectorValues::size);
  std::vector<const char*> present;
  std::vector<DocId> docs;
  std::vector<VectorEntry> origins;
  for (DocId doc = 0; doc < map.origins.size(); ++doc) {
    const VectorValues* source = sources[map.origins[doc].segment];
    if (const VectorEntry entry = source->entry_of(map.origins[doc].doc); entry != kNoEntry) {
      present.push_back(source->value_at(entry));
      docs.push_back(doc);
      origins.push_back(source == largest ? entry : kNoEntry);
    }
  }
  fill(present, docs, largest->lists_, origins);
}

void VectorValues::fill(std::span<const char* const> values, Docs docs, const VectorLists& model,
                        std::span<const VectorEntry> origins) {
  std::vector<std::uint32_t> order;
  lists_ = VectorLists(space_, values, model, origins, order);
  values_.reserve(values.size() * space_.value_bytes());
  docs_.reserve(values.size());
  for (const std::uint32_t i : order) {
    entries_[docs[i]] = docs_.size();
    docs_.push_back(docs[i]);
    values_.insert(values_.end(), values[i], values[i] + space_.value_bytes());
  }
}

Value VectorValues::operator[](DocId doc) const {
  return entries_[doc] == kNoEntry ? Value() : std::string(value_at(entries_[doc]), space_.value_bytes());
}

std::size_t VectorValues::memory_bytes() const {
  return bytes_of(values_) + bytes_of(docs_) + bytes_of(entries_) + lists_.memory_bytes();
}

void VectorValues::save(ArchiveWriter& out) const {
  out.array(values_);
  out.array(docs_);
  lists_.save(out);
}

void VectorValues::restore(ArchiveReader& in, const Field& field, DocId documents) {
  space_ = VectorSpace::of(field);
  in.array(values_);
  in.array(docs_);
  in.require(values_.size() == size() * space_.value_bytes(), "a vector field has the wrong size");
  entries_.assign(documents, kNoEntry);
  for (VectorEntry entry = 0; entry < size(); ++entry) {
    in.require(docs_[entry] < documents && entries_[docs_[entry]] == kNoEntry, "a vector has no document of its own");
    entries_[docs_[entry]] = entry;
  }
  lists_.restore(in, space_, size());
}

}  // namespace freshet::index
