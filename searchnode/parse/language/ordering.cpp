#include "searchnode/parse/language/ordering.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <limits>
#include <string>

#include "common/runtime/error.h"
#include "searchnode/parse/language/filter_parser.h"

namespace freshet::parse {
namespace {

using expression::Formula;
using expression::Token;

/// Whether more than a name comes next, or a name and the point to measure from.
bool starts_formula(TokenStream ahead, const FieldNames& names) {
  if (expression::starts_case(ahead)) {
    return true;
  }
  const Token first = ahead.take();
  if (first.kind != Token::Kind::word && first.kind != Token::Kind::quoted_name) {
    return first.is("(") || first.is("-") || first.kind == Token::Kind::number || first.kind == Token::Kind::parameter;
  }
  if (ahead.peek().is("(")) {
    return std::ranges::none_of(names.all(), [&](FieldIndex field) {
      return expression::same_word(names.collection().fields[field].name, first.text());
    });
  }
  while (ahead.accept(".")) {
    ahead.take();
  }
  const Token& next = ahead.peek();
  return next.is("+") || next.is("-") || next.is("*") || next.is("/") || next.is("^");
}

SortKey take_sort_subject(TokenStream& tokens, const FieldNames& names) {
  if (tokens.accept("_score")) {
    return {.by = SortKey::By::score, .descending = true};
  }
  const Token token = tokens.peek();
  const NamedField field = names.take(tokens);
  SortKey key{.by = SortKey::By::field, .descending = false, .field = ref_of(field)};
  if (field.is(FieldType::geo)) {
    if (!tokens.accept("(")) {
      tokens.fail_expected("the point to measure from, as in " + field.name() + "(48.1,11.6)");
    }
    key.by = SortKey::By::distance;
    key.origin = expression::take_point(tokens);
    tokens.expect(")");
  } else if (!has_plain_values(field)) {
    tokens.fail(token, field.describe() + " cannot be sorted by");
  }
  return key;
}

Boost::Op boost_operator(Formula::Op op) {
  using enum Boost::Op;
  using From = Formula::Op;
  // clang-format off
  switch (op) {
    case From::number: case From::now: return number;
    case From::field: return field;
    case From::distance: return distance;
    case From::add: return add;
    case From::subtract: return subtract;
    case From::multiply: return multiply;
    case From::divide: return divide;
    case From::power: return power;
    case From::negate: return negate;
    case From::ln: return ln;
    case From::log10: return log10;
    case From::sqrt: return sqrt;
    case From::exp: return exp;
    case From::abs: return abs;
    case From::least: return least;
    case From::greatest: return greatest;
    case From::coalesce: return coalesce;
    case From::when: return when;
  }
  // clang-format on
  invariant_broken("a formula has an unknown operator", std::source_location::current());
}

/// `request` is null for a formula of the config.
Boost bind_formula(const Formula& formula, WallTime now, const Bindings* request) {
  Boost boost{.op = boost_operator(formula.op), .number = formula.number, .point = formula.point};
  if (formula.op == Formula::Op::now) {
    boost.number = std::chrono::duration<double>(now.time_since_epoch()).count();
  } else if (formula.op == Formula::Op::when) {
    const FieldNames all(*formula.field.collection);
    boost.conditions.push_back(parse_filter(formula.condition,
                                            request != nullptr ? *request : Bindings{all, nullptr, now},
                                            "WHEN " + quote(formula.condition)));
  } else if (formula.field.index) {
    boost.field = ref_of(formula.field);
  }
  boost.operands.reserve(formula.operands.size());
  for (const Formula& operand : formula.operands) {
    boost.operands.push_back(bind_formula(operand, now, request));
  }
  return boost;
}

bool reads_only(const Filter& filter, const FieldNames& names) {
  const bool is_test = filter.kind > Filter::Kind::unknown && filter.field.field != FieldRef::kKey;
  return (!is_test || names.visible(filter.field.field)) &&
         std::ranges::all_of(filter.children, [&](const Filter& child) { return reads_only(child, names); });
}

}  // namespace

bool has_plain_values(const NamedField& field) {
  using enum FieldType;
  return !field.is(text) && !field.is(json) && !field.is(geo) && !field.is(attributes) && !field.is(vector);
}

Sort parse_sort(std::string_view text, const Bindings& bindings) {
  TokenStream tokens("sort", text);
  Sort sort;
  std::vector<SortKey>& keys = sort.keys;
  while (tokens.peek().kind != Token::Kind::end) {
    if (keys.size() == kMaxSortKeys) {
      tokens.fail(tokens.peek(), "more than " + std::to_string(kMaxSortKeys) + " keys");
    }
    if (starts_formula(tokens, bindings.names)) {
      const Formula formula = take_formula(tokens, bindings.names, numbers_of(bindings));
      keys.push_back({.by = SortKey::By::formula, .descending = false, .formula = bind_boost(formula, bindings)});
      sort.reads_clock = sort.reads_clock || reads_clock(formula);
    } else {
      keys.push_back(take_sort_subject(tokens, bindings.names));
    }
    SortKey& key = keys.back();
    const bool colon = tokens.accept(":");
    if (tokens.peek().is("asc") || tokens.peek().is("desc")) {
      key.descending = tokens.take().is("desc");
    } else if (colon) {
      tokens.fail_expected("asc or desc");
    }
    if (!tokens.accept(",")) {
      tokens.expect_end("\":asc\", \":desc\", a comma");
    }
  }
  return sort;
}

NamedField parse_group_by(std::string_view text, const FieldNames& names) {
  TokenStream tokens("group_by", text);
  const Token token = tokens.peek();
  NamedField field = names.take(tokens);
  if (field.is_key() || field.member || !has_plain_values(field) || field.field().array) {
    tokens.fail(token, "needs a field that gives each document one plain value, not " + field.describe());
  }
  tokens.expect_end("one field only");
  return field;
}

expression::ParameterReader numbers_of(const Bindings& bindings) {
  return [&bindings](const TokenStream& tokens, const Token& name) {
    const JsonValue& value = bound_value(tokens, name, bindings);
    const std::optional<double> number =
        value.is_null() ? std::numeric_limits<double>::quiet_NaN() : expression::parse_double(value.text);
    if (!number) {
      tokens.fail(name, quote(name.source) + " must be a number");
    }
    return *number;
  };
}

bool reads_clock(const Formula& formula) {
  // A word that merely has these letters costs a cursor a few bytes.
  return formula.op == Formula::Op::now || boost::algorithm::icontains(formula.condition, "now") ||
         boost::algorithm::icontains(formula.condition, "current_") ||
         std::ranges::any_of(formula.operands, reads_clock);
}

Boost bind_boost(const Formula& formula, const Bindings& bindings) {
  return bind_formula(formula, bindings.now, &bindings);
}

Boost bind_boost(const Formula& formula, WallTime now) {
  return bind_formula(formula, now, nullptr);
}

bool is_visible(const Formula& formula, const FieldNames& names) {
  if (formula.op == Formula::Op::when &&
      !reads_only(parse_filter(formula.condition, {FieldNames(names.collection())}), names)) {
    return false;
  }
  return (!formula.field.index || names.visible(*formula.field.index)) &&
         std::ranges::all_of(formula.operands, [&](const Formula& operand) { return is_visible(operand, names); });
}

}  // namespace freshet::parse
