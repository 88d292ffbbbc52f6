#include "searchnode/parse/language/conditions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

#include "common/schema/keyword.h"

namespace freshet::parse {
namespace {

void check_comparable(const NamedField& field) {
  using enum FieldType;
  const std::string_view remedy = field.is(text)         ? "search it with q, or index it as a keyword"
                                  : field.is(json)       ? "it is only stored; index it as attributes"
                                  : field.is(vector)     ? "search it with vector or semantic"
                                  : field.is(geo)        ? "use WITHIN 50 km OF (latitude, longitude)"
                                  : field.is(attributes) ? "name one of its members after a dot"
                                                         : "";
  if (!remedy.empty()) {
    throw ExpressionError(field.describe() + " cannot be filtered in this way: " + std::string(remedy));
  }
}

void check_geo(const NamedField& field) {
  if (!field.is(FieldType::geo)) {
    throw ExpressionError("WITHIN needs a geo field, not " + field.describe());
  }
}

Filter unknown_truth() {
  return {.kind = Filter::Kind::unknown};
}

/// `outside` is the side of its value that the range does not cover.
Filter::Bound bound_at(Placed placed, bool inclusive, Placed::Side outside) {
  return {std::move(placed.value), placed.side == Placed::Side::at ? inclusive : placed.side == outside};
}

/// A place just before or just after all spellings of a folded value.
Placed around_spellings(const Placed& placed, bool after) {
  return {std::string(identity_of(std::get<std::string>(placed.value))) + (after ? "\1" : ""), Placed::Side::below};
}

Filter junction(Filter::Kind kind, Filter a, Filter b) {
  Filter joined{.kind = kind};
  for (Filter* part : {&a, &b}) {
    if (part->kind != kind) {
      joined.children.push_back(std::move(*part));
    } else if (joined.children.empty()) {
      joined.children = std::move(part->children);
    } else {
      std::ranges::move(part->children, std::back_inserter(joined.children));
    }
  }
  return joined.children.size() == 1 ? std::move(joined.children[0]) : std::move(joined);
}

}  // namespace

std::optional<Comparison> comparison_of(std::string_view symbol) {
  using enum Comparison;
  static constexpr std::array<std::pair<std::string_view, Comparison>, 7> kSymbols{{{"=", equal},
                                                                                    {"<>", not_equal},
                                                                                    {"!=", not_equal},
                                                                                    {"<", less},
                                                                                    {"<=", at_most},
                                                                                    {">", greater},
                                                                                    {">=", at_least}}};
  for (const auto& [spelling, comparison] : kSymbols) {
    if (symbol == spelling) {
      return comparison;
    }
  }
  return std::nullopt;
}

Comparison mirrored(Comparison comparison) {
  switch (comparison) {
    case Comparison::less:
      return Comparison::greater;
    case Comparison::at_most:
      return Comparison::at_least;
    case Comparison::greater:
      return Comparison::less;
    case Comparison::at_least:
      return Comparison::at_most;
    default:
      return comparison;
  }
}

Filter compares(const NamedField& field, Comparison comparison, const Literal& literal) {
  using enum Comparison;
  if (comparison == equal || comparison == not_equal) {
    Filter same = is_among(field, {&literal, 1});
    return comparison == equal ? std::move(same) : negation(std::move(same));
  }
  check_comparable(field);
  if (literal.kind == Literal::Kind::null) {
    return unknown_truth();
  }
  Filter range{.kind = Filter::Kind::range, .field = ref_of(field)};
  Placed placed = place(field, literal);
  if (range.field.folded) {
    placed = around_spellings(placed, comparison == greater || comparison == at_most);
  }
  if (comparison == greater || comparison == at_least) {
    range.low = bound_at(std::move(placed), comparison == at_least, Placed::Side::below);
  } else {
    range.high = bound_at(std::move(placed), comparison == at_most, Placed::Side::above);
  }
  return range;
}

Filter is_between(const NamedField& field, const Literal& low, const Literal& high) {
  Filter from = compares(field, Comparison::at_least, low);
  Filter to = compares(field, Comparison::at_most, high);
  if (from.kind != Filter::Kind::range || to.kind != Filter::Kind::range) {
    return conjunction(std::move(from), std::move(to));
  }
  if (from.low.value.index() != to.high.value.index()) {
    throw ExpressionError("the two ends of a range must both be numbers or both be strings");
  }
  from.high = std::move(to.high);
  return from;
}

Filter is_among(const NamedField& field, std::span<const Literal> literals) {
  check_comparable(field);
  if (literals.empty()) {
    return never();
  }
  Filter among{.kind = Filter::Kind::in, .field = ref_of(field)};
  bool has_null = false;
  for (const Literal& literal : literals) {
    if (literal.kind == Literal::Kind::null) {
      has_null = true;
    } else if (Placed placed = place(field, literal); placed.side == Placed::Side::at) {
      among.values.push_back(std::move(placed.value));
    }
  }
  return has_null ? disjunction(std::move(among), unknown_truth()) : std::move(among);
}

Filter is_under(const NamedField& field, const Literal& path) {
  if (!field.is(FieldType::path)) {
    throw ExpressionError("UNDER needs a path field, not " + field.describe());
  }
  if (path.kind == Literal::Kind::null) {
    return unknown_truth();
  }
  return {.kind = Filter::Kind::under, .field = ref_of(field), .values = {place(field, path).value}};
}

Filter is_within(const NamedField& field, double metres, GeoPoint centre) {
  check_geo(field);
  if (!(std::isfinite(metres) && metres >= 0)) {
    throw ExpressionError("a distance must be a finite number that is not negative");
  }
  return {.kind = Filter::Kind::within, .field = ref_of(field), .centre = centre, .metres = metres};
}

Filter is_in_box(const NamedField& field, GeoPoint west, GeoPoint east) {
  check_geo(field);
  return {.kind = Filter::Kind::box,
          .field = ref_of(field),
          .centre = {std::min(west.lat, east.lat), west.lon},
          .corner = {std::max(west.lat, east.lat), east.lon}};
}

Filter is_null(const NamedField& field) {
  if (field.is(FieldType::text) || field.is(FieldType::json)) {
    check_comparable(field);
  }
  return field.is_key() ? never() : Filter{.kind = Filter::Kind::is_null, .field = ref_of(field)};
}

Filter negation(Filter filter) {
  if (filter.kind == Filter::Kind::negate) {
    return std::move(filter.children[0]);
  }
  Filter negated{.kind = Filter::Kind::negate};
  negated.children.push_back(std::move(filter));
  return negated;
}

Filter conjunction(Filter a, Filter b) {
  if (a.passes_all() || b.passes_all()) {
    return a.passes_all() ? std::move(b) : std::move(a);
  }
  return junction(Filter::Kind::all, std::move(a), std::move(b));
}

Filter disjunction(Filter a, Filter b) {
  return junction(Filter::Kind::any, std::move(a), std::move(b));
}

}  // namespace freshet::parse
