#include "common/expression/formula.h"

#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "common/expression/interval.h"
#include "common/runtime/near_miss.h"

namespace freshet::expression {
namespace {

using Op = Formula::Op;

constexpr double kNullResult = std::numeric_limits<double>::quiet_NaN();

struct FormulaFunction {
  static constexpr std::size_t kOneOrMore = kMaxFormulaTerms;

  std::string_view name;
  Op op;
  std::size_t arguments;
};

constexpr std::array<FormulaFunction, 13> kFormulaFunctions{{
    {"now", Op::now, 0},
    {"distance", Op::distance, 3},
    {"ln", Op::ln, 1},
    {"log", Op::log10, 1},
    {"log10", Op::log10, 1},
    {"sqrt", Op::sqrt, 1},
    {"exp", Op::exp, 1},
    {"abs", Op::abs, 1},
    {"power", Op::power, 2},
    {"pow", Op::power, 2},
    {"least", Op::least, FormulaFunction::kOneOrMore},
    {"greatest", Op::greatest, FormulaFunction::kOneOrMore},
    {"coalesce", Op::coalesce, FormulaFunction::kOneOrMore},
}};

Formula operation(Op op, Formula left, Formula right) {
  Formula formula{.op = op};
  formula.operands.push_back(std::move(left));
  formula.operands.push_back(std::move(right));
  return formula;
}

/// Recursive descent with PostgreSQL's precedence: a sign binds tighter than `^`, which groups from the left.
class FormulaParser {
 public:
  FormulaParser(TokenStream& tokens, const FieldNames& names, const ParameterReader& parameters)
      : tokens_(tokens), names_(names), parameters_(parameters) {}

  Formula sum() {
    Formula left = product();
    while (tokens_.peek().is("+") || tokens_.peek().is("-")) {
      const Op op = tokens_.take().is("+") ? Op::add : Op::subtract;
      left = operation(op, std::move(left), product());
    }
    return left;
  }

 private:
  Formula product() {
    Formula left = power();
    while (tokens_.peek().is("*") || tokens_.peek().is("/")) {
      const Op op = tokens_.take().is("*") ? Op::multiply : Op::divide;
      left = operation(op, std::move(left), power());
    }
    return left;
  }

  Formula power() {
    Formula left = term();
    while (tokens_.accept("^")) {
      left = operation(Op::power, std::move(left), term());
    }
    return left;
  }

  void count_term() {
    if (++terms_ > kMaxFormulaTerms) {
      tokens_.fail(tokens_.peek(), "more than " + std::to_string(kMaxFormulaTerms) + " terms");
    }
  }

  Formula term() {
    count_term();
    if (tokens_.accept("-")) {
      return {.op = Op::negate, .operands = {tokens_.nested([&] { return term(); })}};
    }
    if (tokens_.accept("(")) {
      Formula inner = tokens_.nested([&] { return sum(); });
      tokens_.expect(")");
      return inner;
    }
    if (tokens_.peek().kind == Token::Kind::number || tokens_.peek().is("+")) {
      return {.number = tokens_.take_number()};
    }
    if (tokens_.peek().kind == Token::Kind::parameter && parameters_) {
      return {.number = parameters_(tokens_, tokens_.take())};
    }
    if (tokens_.peek().kind != Token::Kind::word && tokens_.peek().kind != Token::Kind::quoted_name) {
      tokens_.fail_expected("a number, a field or a function");
    }
    if (starts_case(tokens_)) {
      return tokens_.nested([&] { return choice(); });
    }
    TokenStream ahead = tokens_;
    if (ahead.take().is("interval") && ahead.peek().kind == Token::Kind::string) {
      tokens_.take();
      const Token text = tokens_.take();
      return {.number = tokens_.blaming(text, [&] { return parse_interval(text.text()); }).seconds()};
    }
    return ahead.peek().is("(") ? call() : numeric_field();
  }

  Formula choice() {
    tokens_.take();
    const std::string subject = tokens_.peek().is("when") ? "" : take_text_before("when") + " = ";
    std::vector<Formula> arms;
    tokens_.expect("when");
    do {
      arms.push_back(
          {.op = Op::when, .field = {&names_.collection()}, .condition = subject + take_text_before("then")});
      tokens_.take();
      arms.back().operands.push_back(branch());
    } while (tokens_.accept("when"));
    Formula rest = tokens_.accept("else") ? branch() : Formula{.number = kNullResult};
    if (!tokens_.accept("end")) {
      tokens_.fail_expected("END");
    }
    for (; !arms.empty(); arms.pop_back()) {
      arms.back().operands.push_back(std::move(rest));
      rest = std::move(arms.back());
    }
    return rest;
  }

  Formula branch() {
    if (!tokens_.accept("null")) {
      return sum();
    }
    count_term();
    return {.number = kNullResult};
  }

  /// At least one token. A word after a dot is a member's name.
  std::string take_text_before(std::string_view keyword) {
    if (tokens_.peek().is(keyword)) {
      tokens_.fail_expected("a condition");
    }
    const char* begin = tokens_.peek().source.data();
    Token last;
    while (!tokens_.peek().is(keyword) || last.is(".")) {
      if (tokens_.peek().kind == Token::Kind::end) {
        tokens_.fail_expected(keyword == "then" ? "THEN" : "WHEN");
      }
      last = tokens_.take();
    }
    return {begin, last.source.data() + last.source.size()};
  }

  Formula numeric_field() {
    using enum FieldType;
    const Token token = tokens_.peek();
    NamedField field = names_.take(tokens_);
    if (!(field.member || field.is(integer) || field.is(decimal) || field.is(floating) || field.is(boolean) ||
          field.is(timestamp))) {
      tokens_.fail(token, field.describe() + " is not a number");
    }
    return {.op = Op::field, .field = std::move(field)};
  }

  const FormulaFunction& function_named(const Token& token) const {
    std::vector<std::string_view> names;
    for (const FormulaFunction& function : kFormulaFunctions) {
      if (token.is(function.name)) {
        return function;
      }
      names.push_back(function.name);
    }
    tokens_.fail(token, "unknown function " + quote(token.source) + did_you_mean(token.source, names));
  }

  Formula call() {
    const Token name = tokens_.take();
    const FormulaFunction& function = function_named(name);
    Formula formula{.op = function.op};
    tokens_.expect("(");
    if (function.op == Op::distance) {
      take_distance_arguments(formula);
    } else if (function.arguments > 0) {
      do {
        formula.operands.push_back(tokens_.nested([&] { return sum(); }));
      } while (tokens_.accept(","));
      if (function.arguments != FormulaFunction::kOneOrMore && formula.operands.size() != function.arguments) {
        tokens_.fail(name,
                     quote(function.name) + (function.arguments == 1 ? " takes one argument" : " takes two arguments"));
      }
    }
    tokens_.expect(")");
    return formula;
  }

  void take_distance_arguments(Formula& formula) {
    const Token token = tokens_.peek();
    formula.field = names_.take(tokens_);
    if (!formula.field.is(FieldType::geo)) {
      tokens_.fail(token, "distance needs a geo field, not " + formula.field.describe());
    }
    tokens_.expect(",");
    formula.point = take_point(tokens_);
  }

  TokenStream& tokens_;
  const FieldNames& names_;
  const ParameterReader& parameters_;
  std::size_t terms_ = 0;
};

}  // namespace

Formula parse_boost(std::string_view text, const FieldNames& names, const ParameterReader& parameters) {
  TokenStream tokens("boost", text);
  Formula formula = take_formula(tokens, names, parameters);
  tokens.expect_end("an operator");
  return formula;
}

Formula take_formula(TokenStream& tokens, const FieldNames& names, const ParameterReader& parameters) {
  return FormulaParser(tokens, names, parameters).sum();
}

bool starts_case(TokenStream ahead) {
  if (!ahead.accept("case")) {
    return false;
  }
  const Token& next = ahead.peek();
  return next.kind == Token::Kind::quoted_name ||
         (next.kind == Token::Kind::word && !next.is("asc") && !next.is("desc") && !next.is("else") && !next.is("end"));
}

GeoPoint checked_point(double lat, double lon) {
  if (!(std::abs(lat) <= 90 && std::abs(lon) <= 180)) {
    throw ExpressionError("a point is a latitude from -90 to 90, then a longitude from -180 to 180");
  }
  return {lat, lon};
}

GeoPoint take_point(TokenStream& tokens) {
  const Token start = tokens.peek();
  const double lat = tokens.take_number();
  tokens.expect(",");
  const double lon = tokens.take_number();
  return tokens.blaming(start, [&] { return checked_point(lat, lon); });
}

}  // namespace freshet::expression
