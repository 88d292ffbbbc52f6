#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "searchnode/index/segment/segment.h"

namespace freshet::index {

/// A key is live in one segment at most.
struct CollectionState {
  std::vector<Shared<Segment>> segments;
  Sequence unchanged_since{};
  Sequence text_unchanged_since{};  ///< no document came, went or was indexed anew from here on

  std::optional<DocAddress> find(std::string_view key) const {
    const std::uint64_t hash = StringTable::hash(key);
    for (std::uint32_t segment = 0; segment < segments.size(); ++segment) {
      if (const DocId doc = segments[segment]->find(key, hash); doc != kNoDoc) {
        return DocAddress{segment, doc};
      }
    }
    return std::nullopt;
  }
};

/// The root of a tree of `Shared` parts. A view is a copy of it, and the writer copies the path to whatever it changes
/// while a view holds that.
struct ColumnState {
  ColumnState(Generation of, Column number)
      : generation(std::make_shared<const Generation>(std::move(of))),
        column(number),
        collections(generation->schema.collections.size(), Shared(CollectionState{})) {}

  std::shared_ptr<const Generation> generation;
  Column column{};
  Sequence next{};
  std::vector<Shared<CollectionState>> collections;
};

}  // namespace freshet::index
