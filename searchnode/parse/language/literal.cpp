#include "searchnode/parse/language/literal.h"

#include <boost/algorithm/string/replace.hpp>
#include <limits>
#include <utility>

#include "common/expression/interval.h"
#include "common/runtime/near_miss.h"
#include "common/schema/decimal.h"
#include "common/schema/keyword.h"

namespace freshet::parse {
namespace {

using expression::Token;

[[noreturn]] void fail_mismatch(const NamedField& field, const Literal& literal, std::string_view wanted) {
  const std::string found = literal.kind == Literal::Kind::time     ? "a time"
                            : literal.kind == Literal::Kind::string ? quote(literal.text)
                                                                    : literal.text.substr(0, 80);
  throw ExpressionError(field.describe() + " takes " + std::string(wanted) + ", not " + found);
}

std::optional<WallTime> time_of(const Literal& literal) {
  if (literal.kind == Literal::Kind::time) {
    return literal.time;
  }
  return literal.kind == Literal::Kind::string ? parse_time(literal.text) : std::nullopt;
}

Placed place_scaled(const NamedField& field, const Literal& literal, int scale) {
  using Limits = std::numeric_limits<std::int64_t>;
  if (const std::optional<ScaledDecimal> number = parse_decimal(literal.text, scale)) {
    return {number->floor, number->exact ? Placed::Side::at : Placed::Side::above};
  }
  // What is a number but does not fit 64 bits lies beyond every value.
  const double huge = expression::parse_double(literal.text).value_or(0);
  if (huge >= 1) {
    return {Limits::max(), Placed::Side::above};
  }
  if (huge <= -1) {
    return {Limits::min(), Placed::Side::below};
  }
  fail_mismatch(field, literal, "a number");
}

Placed place_double(const NamedField& field, const Literal& literal) {
  const std::optional<double> number = expression::parse_double(literal.text);
  if (!number) {
    fail_mismatch(field, literal, "a number");
  }
  return {*number};
}

Placed place_boolean(const NamedField& field, const Literal& literal) {
  for (const auto& [yes, no] : {std::pair{"true", "false"}, {"t", "f"}, {"yes", "no"}, {"1", "0"}}) {
    if (expression::same_word(literal.text, yes) || expression::same_word(literal.text, no)) {
      return {std::int64_t{expression::same_word(literal.text, yes)}};
    }
  }
  fail_mismatch(field, literal, "true or false");
}

Placed place_key(const NamedField& field, const Literal& literal) {
  const std::vector<KeyType>& types = field.collection->key;
  if (types.size() == 1 && types[0] == KeyType::integer) {
    const Placed number = place_scaled(field, literal, 0);
    return {integer_key(std::get<std::int64_t>(number.value)), number.side};
  }
  std::optional<Key> key = key_from_id(types, literal.text);
  if (!key || literal.kind != Literal::Kind::string) {
    fail_mismatch(field, literal, "an id in single quotes, as hits show it");
  }
  return {std::move(*key)};
}

Literal time_literal(WallTime time) {
  return {.kind = Literal::Kind::time, .time = time};
}

WallTime checked_time(const TokenStream& tokens, const Token& at, const Literal& literal) {
  const std::optional<WallTime> time = time_of(literal);
  if (!time) {
    tokens.fail(at, quote(literal.text) + " is not a time, such as '2026-12-17T13:27:55Z'");
  }
  return *time;
}

bool starts_string(const TokenStream& tokens) {
  return tokens.peek().kind == Token::Kind::string || tokens.peek().kind == Token::Kind::parameter;
}

/// A string or a `$name`.
Literal take_string(TokenStream& tokens, const Bindings& bindings) {
  if (!starts_string(tokens)) {
    tokens.fail_expected("a string in single quotes");
  }
  const Token token = tokens.take();
  if (token.kind == Token::Kind::string) {
    return {Literal::Kind::string, token.text()};
  }
  const JsonValue& value = bound_value(tokens, token, bindings);
  return tokens.blaming(token, [&] { return literal_of(value); });
}

Literal take_signed_number(TokenStream& tokens) {
  std::string text = tokens.peek().kind != Token::Kind::number && tokens.take().is("-") ? "-" : "";
  if (tokens.peek().kind != Token::Kind::number) {
    tokens.fail_expected("a number");
  }
  return {Literal::Kind::number, text.append(tokens.take().source)};
}

Literal take_operand(TokenStream& tokens, const Bindings& bindings) {
  const Token token = tokens.peek();
  if (starts_string(tokens)) {
    return take_string(tokens, bindings);
  }
  if (token.kind == Token::Kind::number || token.is("-") || token.is("+")) {
    return take_signed_number(tokens);
  }
  if (!starts_literal(tokens)) {
    const bool name = token.kind == Token::Kind::word || token.kind == Token::Kind::quoted_name;
    tokens.fail_expected(name ? "a value (a string takes single quotes)" : "a value");
  }
  tokens.take();
  if (token.is("null")) {
    return {};
  }
  if (token.is("true") || token.is("false")) {
    return {Literal::Kind::boolean, token.is("true") ? "true" : "false"};
  }
  if (token.is("now")) {
    tokens.expect("(");
    tokens.expect(")");
  }
  WallTime time = bindings.now;
  if (token.is("timestamp") || token.is("timestamptz") || token.is("date")) {
    time = checked_time(tokens, token, take_string(tokens, bindings));
  }
  const bool whole_day =
      (token.is("date") || token.is("current_date")) && time != WallTime::min() && time != WallTime::max();
  return time_literal(whole_day ? std::chrono::floor<std::chrono::days>(time) : time);
}

}  // namespace

bool starts_literal(const TokenStream& tokens) {
  const Token& token = tokens.peek();
  if (token.kind != Token::Kind::word) {
    return starts_string(tokens) || token.kind == Token::Kind::number || token.is("-") || token.is("+");
  }
  if (token.is("now") || token.is("timestamp") || token.is("timestamptz") || token.is("date")) {
    TokenStream ahead = tokens;  // A field may have one of these names.
    return ahead.take().is("now") ? ahead.peek().is("(") : starts_string(ahead);
  }
  return token.is("null") || token.is("true") || token.is("false") || token.is("current_timestamp") ||
         token.is("current_date");
}

Literal take_literal(TokenStream& tokens, const Bindings& bindings) {
  const Token start = tokens.peek();
  Literal literal = take_operand(tokens, bindings);
  while (tokens.peek().is("+") || tokens.peek().is("-")) {
    const bool subtract = tokens.take().is("-");
    tokens.expect("interval");
    const Token token = tokens.peek();
    const std::string text = take_string(tokens, bindings).text;
    const expression::Interval interval = tokens.blaming(token, [&] { return expression::parse_interval(text); });
    if (literal.kind != Literal::Kind::null) {
      const auto sum = add_interval(checked_time(tokens, start, literal), subtract ? -interval : interval);
      if (!sum) {
        tokens.fail(token, "the time is out of range");
      }
      literal = time_literal(*sum);
    }
  }
  return literal;
}

const JsonValue& bound_value(const TokenStream& tokens, const Token& name, const Bindings& bindings) {
  const std::string_view bare = name.source.substr(1);
  std::vector<std::string_view> names;
  if (bindings.params != nullptr) {
    if (const JsonValue* value = bindings.params->find(bare)) {
      return *value;
    }
    for (const JsonValue& param : bindings.params->items) {
      names.emplace_back(param.name);
    }
  }
  tokens.fail(name, "params has no value for " + quote(name.source) + did_you_mean(bare, names));
}

Literal literal_of(const JsonValue& value) {
  switch (value.kind) {
    case JsonValue::Kind::null:
      return {};
    case JsonValue::Kind::boolean:
      return {Literal::Kind::boolean, value.text};
    case JsonValue::Kind::number:
      return {Literal::Kind::number, value.text};
    case JsonValue::Kind::string:
      return {Literal::Kind::string, value.text};
    default:
      throw ExpressionError("a single value is needed here; an array of single values goes with IN");
  }
}

Placed place(const NamedField& field, const Literal& literal) {
  if (field.is_key()) {
    return place_key(field, literal);
  }
  if (field.member) {
    if (literal.kind == Literal::Kind::time) {
      fail_mismatch(field, literal, "a string, a number or a boolean");
    }
    return literal.kind == Literal::Kind::number ? place_double(field, literal) : Placed{literal.text};
  }
  switch (field.field().type) {
    case FieldType::integer:
      return place_scaled(field, literal, 0);
    case FieldType::decimal:
      return place_scaled(field, literal, field.field().scale);
    case FieldType::floating:
      return place_double(field, literal);
    case FieldType::boolean:
      return place_boolean(field, literal);
    case FieldType::timestamp:
      if (const std::optional<WallTime> time = time_of(literal)) {
        return {std::int64_t{time->time_since_epoch().count()}};
      }
      fail_mismatch(field, literal, "a time, such as '2026-12-17T13:27:55Z' or now()");
    case FieldType::keyword:
    case FieldType::path:
      if (literal.kind != Literal::Kind::string) {
        fail_mismatch(field, literal, "a string in single quotes");
      }
      if (field.field().ltree) {
        return {boost::algorithm::replace_all_copy(literal.text, ".", kPathSeparator)};
      }
      return {field.field().is_normalized() ? normalize_keyword(field.field(), literal.text) : literal.text};
    default:
      throw ExpressionError(field.describe() + " cannot be compared with a value");
  }
}

FieldRef ref_of(const NamedField& field) {
  return {field.index.value_or(FieldRef::kKey), field.member, field.index && field.field().fold};
}

}  // namespace freshet::parse
