#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/config/collection_config.h"

namespace freshet::capture {

/// The config's collections once they have been checked against the primary: every source is a query, every key is
/// spelt out, and every name is exact. Feeders work from this alone, so that they cannot disagree about it.
/// It has only the hand-written `watch` entries: derived ones follow the catalogue.
struct Definition {
  std::uint32_t columns = 1;
  Schema schema;
  std::vector<CollectionSource> sources;  ///< one for each collection
};

/// How long a generation is still fed once it is retired: nodes answer from it until they hear of its successor.
inline constexpr std::chrono::seconds kRetirementGrace{3};

/// The collection of `from` that has the same documents as `to` has in that place: the two differ at most in their
/// settings.
std::optional<CollectionIndex> find_twin(const Definition& from, const Definition& to, CollectionIndex collection);
/// Whether one log serves both.
bool has_same_documents(const Definition& a, const Definition& b);

/// Equal definitions give equal bytes.
std::string encode_definition(const Definition& definition);
/// Throws `FormatError`.
Definition decode_definition(std::string_view bytes);

}  // namespace freshet::capture
