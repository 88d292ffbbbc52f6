#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/schema/schema.h"
#include "searchnode/query/query_error.h"

namespace freshet::inline query {

/// The most terms of one column that `suggest` ranks. A prefix in a search may stand for any number.
inline constexpr std::size_t kMaxCompletions = 500'000;

/// One thing that the planner wants to know of every column.
struct TermLookup {
  /// The numbers are sent between nodes: add to them, never reorder them.
  enum class Kind : std::uint8_t {
    forms,        ///< the terms that share the stem of `text`
    term,         ///< `text` alone
    phrase,       ///< the terms of `text`, which spaces separate, one after the other
    prefix,       ///< whether any term starts with `text`; not counted
    completions,  ///< every term that starts with `text`, counted over all fields and listed under the first
    spellings,    ///< the terms that are a typo or two away from `text`
    beginnings,   ///< the beginnings of terms that are a typo away from `text`; not counted
    splits,       ///< `text` as a term and a form of another, at least wherever they meet; not counted
  };

  Kind kind = Kind::term;
  std::string text;

  bool operator==(const TermLookup&) const = default;
};

struct TermStatsRequest {
  std::vector<FieldIndex> fields;  ///< the text fields that count
  std::vector<TermLookup> lookups;

  bool operator==(const TermStatsRequest&) const = default;
};

/// A term, or a phrase with spaces between its terms, that is in one field of at least one document.
struct FoundTerm {
  std::uint32_t lookup = 0;  ///< a position in `TermStatsRequest::lookups`
  FieldIndex field = 0;
  std::string text;
  std::uint64_t documents = 0;

  auto operator<=>(const FoundTerm&) const = default;
};

struct FieldSize {
  std::uint64_t documents = 0;  ///< that have text in the field
  std::uint64_t length = 0;     ///< summed over them

  bool operator==(const FieldSize&) const = default;
};

/// What one column knows, or several after `merge`.
struct TermStats {
  std::uint64_t documents = 0;
  std::vector<FieldSize> fields;       ///< one for each of the request's
  std::vector<FoundTerm> found_terms;  ///< by lookup, field and text

  /// Adds another column's statistics for the same request. Their order does not matter, and empty ones are neutral.
  void merge(TermStats other);
  bool operator==(const TermStats&) const = default;
};

}  // namespace freshet::inline query
