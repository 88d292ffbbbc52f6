#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "searchnode/query/aggregate.h"
#include "searchnode/query/filter.h"
#include "searchnode/query/histogram.h"
#include "searchnode/query/nearest.h"
#include "searchnode/query/text_plan.h"

namespace freshet::inline query {

/// Arithmetic in doubles over a document's fields. Null spreads as in SQL. A result that is null or not finite counts
/// as 1, and a negative one as 0.
struct Boost {
  enum class Op {
    number,    ///< `number`
    field,     ///< a decimal in whole units, a timestamp in seconds since 1970, a boolean as 0 or 1
    distance,  ///< metres from the geo `field` to `point`
    add,
    subtract,
    multiply,
    divide,
    power,
    negate,
    ln,
    log10,
    sqrt,
    exp,
    abs,
    least,  ///< this and the next two take any number of operands, and pass over nulls
    greatest,
    coalesce,
    when,  ///< the first operand where the one of `conditions` is true, else the second
  };

  Op op = Op::number;
  std::vector<Boost> operands = {};
  double number = 1;
  FieldRef field = {};
  GeoPoint point = {};
  std::vector<Filter> conditions = {};

  bool operator==(const Boost&) const = default;
};

/// Nulls come last in both directions. An array sorts by the element that comes first. A member of an attributes field
/// sorts as a number where its text is one.
struct SortKey {
  enum class By { score, field, distance, formula };

  By by = By::score;
  bool descending = true;
  FieldRef field = {};
  GeoPoint origin = {};
  std::optional<Boost> formula = {};  ///< a result that is not finite is null

  bool operator==(const SortKey&) const = default;
};

/// A place in the order of hits.
struct SortPosition {
  std::vector<Scalar> values = {};  ///< one for each sort key
  Key key = {};

  bool operator==(const SortPosition&) const = default;
};

/// A filter that the facets of this very `field` ignore. A `members` facet does not ignore one on a single member.
struct Refine {
  FieldRef field = {};
  Filter filter = {};

  bool operator==(const Refine&) const = default;
};

struct FacetQuery {
  enum class Kind {
    values,     ///< a bucket for each value; for a path, each whole path
    level,      ///< of a path: a bucket, named by its full path, for each child of `under`
    ranges,     ///< a bucket before, between and after `bounds`, each [from, to)
    stats,      ///< the least and the greatest value
    members,    ///< of an attributes field: a bucket for each value of each member
    histogram,  ///< a bucket, named by its number, for each range of `histogram` that is not empty
  };

  Kind kind = Kind::values;
  FieldRef field = {};
  std::string under = {};           ///< empty: the top level
  std::vector<Scalar> bounds = {};  ///< ascending
  std::uint32_t limit = 0;          ///< the fullest buckets only, for each member; 0: all
  std::vector<Scalar> also = {};    ///< values to list beyond `limit`, if they have any document
  std::uint32_t depth = 0;          ///< for `level`, unless 0: a bucket for each path's first so many parts instead
  Histogram histogram = {};

  bool operator==(const FacetQuery&) const = default;
};

/// One hit for each value of a field that is no array.
struct Grouping {
  FieldRef field = {};
  /// Fills `ColumnResult::groups` and `FacetBucket::groups`, which merging with other columns needs.
  bool list = false;
  /// Groups that give no hit, such as those that another column has shown to lie before `after`.
  std::vector<Scalar> skip = {};
  bool nulls_apart = false;             ///< each document without a value is a group; else all of them make one
  bool facets_count_documents = false;  ///< and not groups
  std::uint32_t hits = 0;               ///< for `Hit::group_hits`
  std::vector<FacetQuery> facets = {};  ///< for `Hit::group_facets`

  bool has_details() const { return hits != 0 || !facets.empty(); }
  bool operator==(const Grouping&) const = default;
};

/// What to find out about each hit, for an explanation. It has no say in which documents are hits.
struct Probe {
  TextPlan text = {};
  std::vector<Boost> boosts = {};
  std::vector<Filter> conditions = {};

  bool operator==(const Probe&) const = default;
};

/// One thing that a `Probe` found in a document.
struct Finding {
  enum class Kind {
    match,    ///< a clause's best alternative in one field
    boost,    ///< the factor that a boost gives
    failure,  ///< a condition that is not true
  };

  Kind kind = Kind::match;
  std::uint32_t index = 0;  ///< of the clause, the boost or the condition
  std::uint32_t alternative = 0;
  double score = 0;
  std::string term = {};  ///< what the document has for the alternative

  bool operator==(const Finding&) const = default;
};

inline constexpr std::size_t kMaxPins = 500;

/// The score of `ColumnQuery::pins[place]`.
inline double pin_score(std::size_t place) {
  return 1e300 * static_cast<double>(kMaxPins - place);
}

/// All that one column is asked. The caller has checked that fields and values fit the schema.
struct ColumnQuery {
  CollectionIndex collection = 0;
  TextPlan text = {};
  Filter filter = {};
  std::vector<Refine> refines = {};
  std::optional<WallTime> now = {};  ///< leaves out what has expired by then
  std::optional<Boost> boost = {};   ///< multiplies the score

  std::vector<SortKey> sort = {};  ///< empty: by score, descending. Ties go by key.
  std::optional<SortPosition> after = {};
  std::uint32_t limit = 10;
  std::vector<FieldIndex> fields = {};  ///< to return with each hit

  bool count = true;
  std::vector<FacetQuery> facets = {};
  std::optional<Grouping> group_by = {};
  std::vector<Aggregate> aggregates = {};
  std::optional<Probe> probe = {};
  /// These need not match `text`, and score above all else, in this order. Only where `sort` leads with the score.
  std::vector<Key> pins = {};
  /// In key order. They match beside the words, or in their place if there are none, and add their scores.
  std::optional<std::vector<Neighbour>> neighbours = {};

  bool operator==(const ColumnQuery&) const = default;
};

struct FacetBucket {
  Scalar value = {};                        ///< for ranges, the lower bound: null in the first
  std::uint64_t count = 0;                  ///< documents; under `group_by`, groups that have such a document
  std::string member = {};                  ///< for `members`
  std::vector<std::uint32_t> groups = {};   ///< places in `ColumnResult::groups`, ascending
  std::vector<FacetBucket> spellings = {};  ///< of a folded value: the normalized forms, with their documents

  bool operator==(const FacetBucket&) const = default;
};

struct FacetResult {
  /// Ranges in their order, empty ones too. Others by member, then fullest first, then by value; none for null.
  std::vector<FacetBucket> buckets = {};
  std::uint64_t reserved = 0;  ///< ignored; it keeps the places of the next members in the format
  Scalar min = {};
  Scalar max = {};

  bool operator==(const FacetResult&) const = default;
};

struct Hit {
  SortPosition position = {};
  double score = 0;
  std::vector<Value> values = {};  ///< one for each of `ColumnQuery::fields`
  Scalar group = {};
  std::uint64_t group_count = 0;
  std::vector<Hit> group_hits = {};            ///< the group's first documents, this one among them
  std::vector<FacetResult> group_facets = {};  ///< over the group's documents
  std::vector<Finding> findings = {};          ///< of `ColumnQuery::probe`; matches are in the order of their clauses

  bool operator==(const Hit&) const = default;
};

struct Group {
  Scalar value = {};
  std::uint64_t count = 0;  ///< 0 if it is listed only for a facet that ignores a refine
  bool passed = false;      ///< its first document does not come after `after`

  bool operator==(const Group&) const = default;
};

struct ColumnResult {
  Sequence next{};  ///< of the view that was read
  /// Under `group_by`, the first document of each group that is neither passed nor skipped.
  std::vector<Hit> hits = {};
  std::uint64_t total = 0;  ///< if `count`: documents or groups, whatever `after` is
  std::vector<FacetResult> facets = {};
  std::vector<Group> groups = {};  ///< by value
  std::vector<AggregateResult> aggregates = {};

  bool operator==(const ColumnResult&) const = default;
};

}  // namespace freshet::inline query
