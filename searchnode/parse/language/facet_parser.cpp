#include "searchnode/parse/language/facet_parser.h"

#include <algorithm>
#include <utility>

#include "searchnode/parse/language/ordering.h"

namespace freshet::parse {
namespace {

using expression::Token;

/// Calls `take_item` with the first token of each item. A comma may also follow the last.
template <typename TakeItem>
void take_comma_list(TokenStream& tokens, TakeItem take_item) {
  while (tokens.peek().kind != Token::Kind::end) {
    take_item(Token(tokens.peek()));
    if (!tokens.accept(",")) {
      tokens.expect_end("a comma");
    }
  }
}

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

/// What stands in the brackets after a field.
void take_facet_arguments(TokenStream& tokens, const NamedField& field, const Bindings& bindings, FacetQuery& facet) {
  const Token token = tokens.peek();
  if (field.is(FieldType::path)) {
    tokens.expect("under");
    tokens.expect("=");
    if (const Literal path = take_literal(tokens, bindings); path.kind != Literal::Kind::null) {
      facet.under = std::get<std::string>(tokens.blaming(token, [&] { return place(field, path); }).value);
    }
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
  } else if (field.is_key() || !has_plain_values(field)) {
    tokens.fail(token, field.describe() + " has no values to count");
  } else if (field.is(FieldType::path)) {
    facet.query.kind = FacetQuery::Kind::level;
  }
  if (tokens.accept("(")) {
    take_facet_arguments(tokens, field, bindings, facet.query);
  }
  if (tokens.accept("as")) {
    if (tokens.peek().kind != Token::Kind::word && tokens.peek().kind != Token::Kind::quoted_name) {
      tokens.fail_expected("a name");
    }
    facet.name = tokens.take().text();
  }
  return facet;
}

}  // namespace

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

std::vector<NamedFacet> parse_stats(std::string_view text, const FieldNames& names) {
  TokenStream tokens("stats", text);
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

std::vector<FieldIndex> parse_field_list(std::string_view label, std::string_view text, const FieldNames& names,
                                         std::optional<FieldType> only) {
  TokenStream tokens(label, text);
  std::vector<FieldIndex> fields;
  const auto add = [&](FieldIndex field) {
    if ((!only || names.collection().fields[field].type == *only) && std::ranges::count(fields, field) == 0) {
      fields.push_back(field);
    }
  };
  take_comma_list(tokens, [&](const Token& start) {
    if (tokens.accept("*")) {
      std::ranges::for_each(names.all(), add);
      return;
    }
    const NamedField field = names.take(tokens);
    if (only ? !field.is(*only) : field.member.has_value()) {
      tokens.fail(start, "takes " + std::string(only ? name_of(*only) : "whole") + " fields, not " + field.describe());
    }
    if (field.index) {  // Every hit has its id anyway.
      add(*field.index);
    }
  });
  return fields;
}

}  // namespace freshet::parse
