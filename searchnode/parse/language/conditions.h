#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "searchnode/parse/language/literal.h"

/// The filters that a syntax can ask for, each with the meaning that it has in SQL. Those that take a field throw
/// `ExpressionError` if the field or the literal does not fit.
namespace freshet::parse {

enum class Comparison { equal, not_equal, less, at_most, greater, at_least };

/// From `=`, `<>`, `!=`, `<`, `<=`, `>` or `>=`.
std::optional<Comparison> comparison_of(std::string_view symbol);
/// The one that holds with its sides exchanged.
Comparison mirrored(Comparison comparison);

Filter compares(const NamedField& field, Comparison comparison, const Literal& literal);
Filter is_between(const NamedField& field, const Literal& low, const Literal& high);
Filter is_among(const NamedField& field, std::span<const Literal> literals);
Filter is_under(const NamedField& field, const Literal& path);
Filter is_within(const NamedField& field, double metres, GeoPoint centre);
/// From the longitude of `west` eastwards to that of `east`, and between their latitudes.
Filter is_in_box(const NamedField& field, GeoPoint west, GeoPoint east);
Filter is_null(const NamedField& field);

Filter negation(Filter filter);
/// Both flatten what they are given, so that the index sees each condition at the top where it can.
Filter conjunction(Filter a, Filter b);
Filter disjunction(Filter a, Filter b);

inline Filter never() {
  return {.kind = Filter::Kind::any};
}

}  // namespace freshet::parse
