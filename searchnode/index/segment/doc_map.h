#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/schema/update.h"
#include "searchnode/index/storage/doc_id.h"

namespace freshet::index {

/// One field's value in each document of a segment that is being built. No pointer is null.
using ValuesByDoc = std::span<const Value* const>;

struct DocAddress {
  std::uint32_t segment = 0;
  DocId doc = 0;

  auto operator<=>(const DocAddress&) const = default;
};

/// How a merge renumbers documents.
struct DocMap {
  std::vector<DocAddress> origins;          ///< by new id
  std::vector<std::vector<DocId>> targets;  ///< by source and old id; `kNoDoc` for those that are dropped
};

}  // namespace freshet::index
