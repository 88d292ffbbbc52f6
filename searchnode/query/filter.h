#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/runtime/time.h"
#include "common/schema/update.h"

namespace freshet::inline query {

/// One value to compare, sort or count by:
///   null                                    monostate
///   integer, decimal, boolean, timestamp    int64, in the units of `Value`
///   float, score, distance in metres        double
///   keyword, path, key                      string, compared by bytes; with `fold` or `collation`, normalized
///   a member of an attributes field         string, as PostgreSQL's `->>` prints it; or double, which stands for the
///                                           values whose text is a number
using Scalar = std::variant<std::monostate, std::int64_t, double, std::string>;

/// Negative, zero or positive. Numbers come before strings, NaN after other numbers, and null last.
int compare(const Scalar& a, const Scalar& b);

inline constexpr std::string_view kPathSeparator = " > ";

/// A field, a member of an attributes field, or the key.
struct FieldRef {
  static constexpr FieldIndex kKey = ~FieldIndex{0};

  FieldIndex field = 0;
  std::optional<std::string> member = {};
  /// The field has `fold`. A filter's values are normalized forms, of which only the identity counts; what is sorted,
  /// grouped and counted is the identity. See common/schema/keyword.h.
  bool folded = false;

  bool operator==(const FieldRef&) const = default;
};

/// A condition in SQL's three-valued logic: a document passes where it is true. A test of a null is unknown; a test of
/// an array is true where it is for any element. Values must be of the field's own type; the key's are `Key` bytes.
struct Filter {
  enum class Kind {
    all,      ///< AND of `children`; true if there are none
    any,      ///< OR of `children`; false if there are none
    negate,   ///< NOT of the one child
    unknown,  ///< such as a comparison with NULL
    is_null,  ///< never unknown; an empty array is not null
    in,       ///< equal to one of `values`; with none, false unless the field is null
    range,    ///< between `low` and `high`
    under,    ///< the path `values[0]`, or one below it
    within,   ///< at most `metres` from `centre`
    box,      ///< from the south-west corner `centre` north and east to `corner`, maybe across the antimeridian
  };
  struct Bound {
    Scalar value = {};  ///< null: unbounded
    bool inclusive = true;

    bool operator==(const Bound&) const = default;
  };

  Kind kind = Kind::all;
  std::vector<Filter> children = {};
  FieldRef field = {};
  std::vector<Scalar> values = {};
  Bound low = {};
  Bound high = {};
  GeoPoint centre = {};
  double metres = 0;
  GeoPoint corner = {};

  /// For an `in` or an `under` of strings. It is noted in a member that these do not use, and not in a new one, so that
  /// a node that knows nothing of it still answers, by exact case.
  void ignore_case() { metres = 1; }
  bool ignores_case() const { return metres != 0 && (kind == Kind::in || kind == Kind::under); }
  bool passes_all() const { return kind == Kind::all && children.empty(); }
  bool operator==(const Filter&) const = default;
};

Filter has_any_key(const std::vector<Key>& keys);

/// Passes the documents that have not expired at `now`.
Filter unexpired(const Collection& collection, WallTime now);

/// Along a great circle of the mean Earth sphere.
double distance_metres(GeoPoint a, GeoPoint b);

}  // namespace freshet::inline query
