#pragma once

#include <span>
#include <vector>

#include "searchnode/index/filtering/ranges.h"
#include "searchnode/index/segment/segment.h"
#include "searchnode/query/filter.h"

namespace freshet::index {

/// A filter as it applies to one segment, with NOT pushed into the tests: so two-valued logic is enough from here on.
/// It takes no notice of deletions. The segment must outlive it.
struct Condition {
  enum class Kind {
    all,      ///< of `children`, the most selective first
    any,      ///< of `children`
    numbers,  ///< `values` is in `ranges`, or null if `nulls`
    entries,  ///< `lists` has one in `ranges`
    ids,      ///< the document is in `ranges`
    stored,   ///< `stored`, or else `vectors`, is not null
    within,   ///< `values` is at most `metres` from `centre`; `ranges` are the latitudes that allows
    box,      ///< `values` has a latitude in `ranges`, and a longitude from that of `centre` eastwards to `east`
  };

  /// Holds where all the filters are true.
  static Condition of(const Segment& segment, std::span<const Filter* const> filters);

  bool always() const { return kind == Kind::all && children.empty(); }
  bool never() const { return kind == Kind::any && children.empty(); }

  /// Moves the documents that pass to the front, in their order, and counts them. They are at most `kRunSize`.
  std::size_t keep(std::span<DocId> docs) const;
  /// Appends `estimate` documents, in any order and with repeats, among which are all that pass. Only for a condition
  /// whose estimate is below the segment's size.
  void list(std::vector<DocId>& out) const;
  /// The test whose documents `list` gives.
  const Condition& lead() const { return kind == Kind::all && !children.empty() ? children.front() : *this; }
  bool lists_one_value() const { return lead().ranges.size() == 1 && lead().ranges[0].low == lead().ranges[0].high; }
  /// The test that all passing documents meet on this field, or null.
  const Condition* test_of(const DocValues& field) const;

  Kind kind = Kind::all;
  bool negated = false;  ///< for `entries`, `stored`, `within` and `box`; a null point passes neither way
  bool nulls = false;
  std::size_t estimate = 0;  ///< no more documents pass
  std::vector<Condition> children = {};
  Ranges ranges = {};
  const DocValues* values = nullptr;
  const ListDocValues* lists = nullptr;
  const StoredValues* stored = nullptr;
  const VectorValues* vectors = nullptr;
  GeoPoint centre = {};
  double metres = 0;
  double east = 0;
};

}  // namespace freshet::index
