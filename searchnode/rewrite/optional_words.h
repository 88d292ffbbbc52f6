#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "searchnode/rewrite/expansions.h"

// Which words of a query a document may lack.
namespace freshet::rewrite {

/// Makes the stop words optional, unless the query has nothing else to go by. `q` is what the units were read from.
void mark_stop_words(std::span<Unit> units, std::string_view q, const SearchedFields& fields);

/// The most attempts of one relaxed search, each of which is a round.
inline constexpr std::size_t kMaxRelaxations = 16;

/// The sets of units to do without, in the order in which they are tried. The first is empty, unless some word is in no
/// document. `idfs` has one for each unit.
std::vector<std::vector<std::size_t>> relaxations(std::span<const Unit> units, std::span<const Expansion> expansions,
                                                  std::span<const double> idfs, DropOrder order);

}  // namespace freshet::rewrite
