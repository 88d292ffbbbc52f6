#pragma once

#include <boost/container/small_vector.hpp>
#include <span>
#include <string>
#include <vector>

#include "searchnode/rewrite/searched_fields.h"
#include "searchnode/rewrite/synonyms.h"
#include "searchnode/rewrite/term_stats_cache.h"
#include "searchnode/rewrite/units.h"

namespace freshet::rewrite {

/// What may stand at one position of a document.
struct Piece {
  enum class Match {
    exact,     ///< `text`
    variants,  ///< `text` or, for less, the same in other letters of its script
    forms,     ///< those, or any term with its stem, or an irregular form
    prefix,    ///< any term that starts with `text`
  };

  std::string text;
  Match match = Match::exact;
  FoundTerms found_terms = {};  ///< where there are none, no document has the piece
  std::uint32_t gap = 0;        ///< positions between it and the piece before
  bool overlaid = false;        ///< it has the position of the piece before
};

using Pieces = boost::container::small_vector<Piece, 2>;

/// One way in which documents may have written the units from `first` to `last`.
struct Expansion {
  enum class Source { typed, joined, split, core, synonym, spelling, abbreviation, quantity, compound, part };

  Source source = Source::typed;
  Pieces pieces = {};
  double weight = 1;
  std::size_t first = 0;
  std::size_t last = 0;

  bool covers(std::size_t unit) const { return first <= unit && unit <= last; }
};

/// The expansions of which every piece is in some document. Complete once `stats` has no request left.
std::vector<Expansion> expand_units(std::span<const Unit> units, WordMatch match, const SearchedFields& fields,
                                    const Synonyms& synonyms, TermStatsCache& stats);

}  // namespace freshet::rewrite
