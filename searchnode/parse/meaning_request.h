#pragma once

#include <array>
#include <optional>

#include "searchnode/parse/parameters.h"
#include "searchnode/parse/scoped_collection.h"
#include "searchnode/parse/search_spec.h"

namespace freshet::parse {

inline constexpr std::uint32_t kDefaultNeighbours = 100;

/// Reads `vector`, `semantic` and what goes with them, into a spec that has all else. `continued` is a cursor's blend.
/// Throws `QueryError` or `ExpressionError`.
void read_meaning(const ScopedCollection& scoped, const Parameters& parameters, const std::optional<Blend>& continued,
                  SearchSpec& spec);

/// Those of the parameters that a cursor is tied to.
inline constexpr auto kMeaningParameters =
    std::to_array<std::string_view>({"vector", "vector_field", "semantic", "min_similarity", "exact"});

}  // namespace freshet::parse
