#include "searchnode/parse/language/facet_parser.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/expression/interval.h"
#include "searchnode/parse/language/comma_list.h"
#include "searchnode/parse/language/ordering.h"

namespace freshet::parse {
namespace {

using expression::Token;

void add_facet(std::vector<NamedFacet>& facets, NamedFacet facet, const TokenStream& tokens, const Token& at) {
  const auto namesake = std::ranges::find(facets, facet.name, &NamedFacet::name);
  if (namesake != facets.end() && namesake->query != facet.query) {
    tokens.fail(at, "two facets are called " + quote(facet.name) + "; give one another name with AS");
  }
  if (facets.size() == kMaxFacets) {
    tokens.fail(at, "more than " + std::to_string(kMaxFacets) + " facets");
  }
  if (namesake == facets.end()) {
    facets.push_back(std::move(facet));
  }
}

std::vector<Scalar> take_bounds(TokenStream& tokens, const NamedField& field, const Bindings& bindings) {
  std::vector<Scalar> bounds;
  do {
    const Token token = tokens.peek();
    const Literal literal = take_literal(tokens, bindings);
    if (literal.kind == Literal::Kind::null || (field.member && literal.kind != Literal::Kind::number)) {
      tokens.fail(token, "a bound must be a number or, for a timestamp, a time");
    }
    Placed placed = tokens.blaming(token, [&] { return place(field, literal); });
    if (placed.side != Placed::Side::at) {
      tokens.fail(token, field.describe() + " cannot hold this bound exactly");
    }
    if (!bounds.empty() && compare(bounds.back(), placed.value) >= 0) {
      tokens.fail(token, "each bound must be above the one before it");
    }
    if (bounds.size() == kMaxRangeBounds) {
      tokens.fail(token, "more than " + std::to_string(kMaxRangeBounds) + " bounds");
    }
    bounds.push_back(std::move(placed.value));
  } while (tokens.accept(","));
  return bounds;
}

Histogram calendar_histogram(std::string_view width) {
  using namespace std::chrono;
  const expression::Interval interval = expression::parse_interval(width);
  if (interval.months > months(0) && interval.time == seconds(0)) {
    return {Histogram::Unit::month, std::int64_t{interval.months.count()}};
  }
  if (interval.months != months(0) || interval.time <= seconds(0)) {
    throw ExpressionError("an interval is whole months, or a time above 0 such as '1 day', and not both");
  }
  constexpr microseconds kFirstMonday = days(4);
  return {Histogram::Unit::microsecond, interval.time.count(),
          interval.time % weeks(1) == seconds(0) ? kFirstMonday.count() : 0};
}

Histogram histogram_of(const NamedField& field, const Literal& width) {
  if (field.is(FieldType::timestamp)) {
    if (width.kind != Literal::Kind::string) {
      throw ExpressionError(field.describe() + " takes an interval in single quotes, such as '1 day'");
    }
    return calendar_histogram(width.text);
  }
  const double number = expression::parse_double(width.text).value_or(0);
  if (!std::isfinite(number) || number <= 0) {
    throw ExpressionError("an interval must be a number above 0");
  }
  Placed placed = place(field, {Literal::Kind::number, width.text});
  if (placed.side != Placed::Side::at) {
    throw ExpressionError(field.describe() + " cannot hold this interval exactly");
  }
  return {.width = std::move(placed.value)};
}

/// What stands in the brackets after a field.
void take_facet_arguments(TokenStream& tokens, const NamedField& field, const Bindings& bindings, FacetQuery& facet) {
  const Token token = tokens.peek();
  if (field.is(FieldType::path)) {
    tokens.expect("under");
    tokens.expect("=");
    if (const Literal path = take_literal(tokens, bindings); path.kind != Literal::Kind::null) {
      facet.under = std::get<std::string>(tokens.blaming(token, [&] { return place(field, path); }).value);
    }
  } else if (has_stats(field) && tokens.accept("interval")) {
    tokens.expect("=");
    const Literal width = take_literal(tokens, bindings);
    facet.kind = FacetQuery::Kind::histogram;
    facet.limit = 0;
    facet.histogram = tokens.blaming(token, [&] { return histogram_of(field, width); });
  } else if (has_stats(field)) {
    facet.kind = FacetQuery::Kind::ranges;
    facet.limit = 0;
    facet.bounds = take_bounds(tokens, field, bindings);
  } else {
    tokens.fail(token, field.describe() + " has neither ranges nor levels");
  }
  tokens.expect(")");
}

NamedFacet take_facet(TokenStream& tokens, std::uint32_t limit, const Bindings& bindings) {
  const Token token = tokens.peek();
  const NamedField field = bindings.names.take(tokens);
  NamedFacet facet{field.name(), {.field = ref_of(field), .limit = limit}};
  if (field.is(FieldType::attributes)) {
    if (!tokens.accept(".") || !tokens.accept("*")) {
      tokens.fail(token, "name one member of " + field.describe() + ", or all with " + quote(field.name() + ".*"));
    }
    facet.query.kind = FacetQuery::Kind::members;
  } else {
    facet.query = tokens.blaming(token, [&] { return values_of(field, limit); });
    facet.query.kind = field.is(FieldType::path) ? FacetQuery::Kind::level : FacetQuery::Kind::values;
  }
  if (tokens.accept("(")) {
    take_facet_arguments(tokens, field, bindings, facet.query);
  }
  facet.name = take_alias(tokens).value_or(facet.name);
  return facet;
}

}  // namespace

FacetQuery values_of(const NamedField& field, std::uint32_t limit) {
  if (field.is_key() || !has_plain_values(field)) {
    throw ExpressionError(field.describe() + " has no values to count");
  }
  return {.field = ref_of(field), .limit = limit};
}

bool has_stats(const NamedField& field) {
  using enum FieldType;
  return field.member || field.is(integer) || field.is(decimal) || field.is(floating) || field.is(timestamp);
}

std::vector<NamedFacet> parse_facets(std::string_view text, std::uint32_t limit, const Bindings& bindings) {
  TokenStream tokens("facets", text);
  std::vector<NamedFacet> facets;
  take_comma_list(tokens,
                  [&](const Token& start) { add_facet(facets, take_facet(tokens, limit, bindings), tokens, start); });
  return facets;
}

std::vector<NamedFacet> parse_stats(std::string_view label, std::string_view text, const FieldNames& names) {
  TokenStream tokens(label, text);
  std::vector<NamedFacet> stats;
  take_comma_list(tokens, [&](const Token& start) {
    const NamedField field = names.take(tokens);
    if (!has_stats(field)) {
      tokens.fail(start, "needs a number or a timestamp, not " + field.describe());
    }
    add_facet(stats, {field.name(), {.kind = FacetQuery::Kind::stats, .field = ref_of(field)}}, tokens, start);
  });
  return stats;
}

std::vector<NamedFacet> parse_group_values(std::string_view text, const FieldNames& names) {
  TokenStream tokens("group_values", text);
  std::vector<NamedFacet> facets;
  take_comma_list(tokens, [&](const Token& start) {
    const NamedField field = names.take(tokens);
    // One more tells that there are too many.
    FacetQuery values = tokens.blaming(start, [&] { return values_of(field, kMaxGroupValues + 1); });
    add_facet(facets, {field.name(), std::move(values)}, tokens, start);
  });
  return facets;
}

}  // namespace freshet::parse
