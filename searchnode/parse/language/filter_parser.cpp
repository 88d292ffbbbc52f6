#include "searchnode/parse/language/filter_parser.h"

#include <array>
#include <string>
#include <utility>

#include "common/expression/formula.h"
#include "searchnode/parse/language/conditions.h"

namespace freshet::parse {
namespace {

using expression::Token;

/// Recursive descent over:
///
///     any       = all {OR all}
///     all       = factor {AND factor}
///     factor    = NOT factor | "(" any ")" | literal [comparison field | IS [NOT] NULL] | field [predicate]
///     predicate = comparison literal | "=" ANY list | IS [NOT] (NULL | TRUE | FALSE | DISTINCT FROM literal)
///               | [NOT] (IN list | BETWEEN literal AND literal | UNDER literal | WITHIN area)
///     area      = literal unit OF "(" point ")" | BOX "(" corner "," corner ")"
///     corner    = point | "(" point ")"
class FilterParser {
 public:
  FilterParser(std::string_view label, std::string_view text, const Bindings& bindings)
      : tokens_(label, text), bindings_(bindings) {}

  Filter filter() {
    Filter filter = tokens_.peek().kind == Token::Kind::end ? Filter{} : any();
    tokens_.expect_end("AND, OR");
    return filter;
  }

  Refine refine() {
    const Token start = tokens_.peek();
    one_field_only_ = true;
    Filter condition = filter();
    if (!only_field_) {
      tokens_.fail(start, "a refine must name a field");
    }
    return {ref_of(*only_field_), std::move(condition)};
  }

  /// `text` is the parser's own. Empty if `OR` stands at the top.
  std::vector<Conjunct> conjuncts(std::string_view text) {
    const auto position = [&]() -> std::size_t {
      return tokens_.peek().kind == Token::Kind::end ? text.size() : tokens_.peek().source.data() - text.data();
    };
    std::vector<Conjunct> parts;
    do {
      const std::size_t begin = position();
      Filter part = factor();
      const std::string_view written = text.substr(begin, position() - begin);
      parts.push_back({written.substr(0, written.find_last_not_of(" \t\r\n") + 1), std::move(part)});
    } while (tokens_.accept("and"));
    if (tokens_.peek().kind != Token::Kind::end) {
      parts.clear();
    }
    return parts;
  }

 private:
  Filter any() {
    Filter filter = all();
    while (tokens_.accept("or")) {
      filter = disjunction(std::move(filter), all());
    }
    return filter;
  }

  Filter all() {
    Filter filter = factor();
    while (tokens_.accept("and")) {
      filter = conjunction(std::move(filter), factor());
    }
    return filter;
  }

  Filter factor() {
    if (tokens_.accept("not")) {
      return negation(tokens_.nested([&] { return factor(); }));
    }
    if (tokens_.accept("(")) {
      Filter inner = tokens_.nested([&] { return any(); });
      tokens_.expect(")");
      return inner;
    }
    start_ = tokens_.peek();
    if (++conditions_ > kMaxConditions) {
      tokens_.fail(start_, "more than " + std::to_string(kMaxConditions) + " conditions; IN takes a long list");
    }
    return starts_literal(tokens_) ? after_literal(literal()) : after_field(field());
  }

  Filter after_literal(const Literal& value) {
    if (const std::optional<Comparison> comparison = take_comparison()) {
      const NamedField right = field();
      return checked([&] { return compares(right, mirrored(*comparison), value); });
    }
    const bool null = value.kind == Literal::Kind::null;
    if (tokens_.accept("is")) {
      const bool negated = tokens_.accept("not");
      tokens_.expect("null");
      return null != negated ? Filter{} : never();
    }
    if (null) {
      return {.kind = Filter::Kind::unknown};
    }
    if (value.kind != Literal::Kind::boolean) {
      tokens_.fail_expected("a comparison");
    }
    return value.text == "true" ? Filter{} : never();
  }

  Filter after_field(const NamedField& left) {
    if (const std::optional<Comparison> comparison = take_comparison()) {
      if (*comparison == Comparison::equal && tokens_.accept("any")) {
        return among(left);
      }
      const Literal value = literal();
      return checked([&] { return compares(left, *comparison, value); });
    }
    if (tokens_.accept("is")) {
      return tokens_.accept("not") ? negation(after_is(left)) : after_is(left);
    }
    const bool negated = tokens_.accept("not");
    if (std::optional<Filter> filter = keyword_predicate(left)) {
      return negated ? negation(std::move(*filter)) : std::move(*filter);
    }
    if (negated || !left.is(FieldType::boolean)) {
      tokens_.fail_expected("a comparison, IN, BETWEEN, IS, UNDER or WITHIN");
    }
    return compares(left, Comparison::equal, {Literal::Kind::boolean, "true"});
  }

  /// Unlike `=`, each of these is false for a null, never unknown.
  Filter after_is(const NamedField& left) {
    const bool distinct = tokens_.accept("distinct");
    if (distinct) {
      tokens_.expect("from");
    } else if (!tokens_.peek().is("null") && !tokens_.peek().is("true") && !tokens_.peek().is("false")) {
      tokens_.fail_expected("NULL, TRUE, FALSE or DISTINCT FROM");
    }
    const Literal value = literal();
    Filter same = checked([&] {
      return value.kind == Literal::Kind::null
                 ? is_null(left)
                 : conjunction(compares(left, Comparison::equal, value), negation(is_null(left)));
    });
    return distinct ? negation(std::move(same)) : std::move(same);
  }

  std::optional<Filter> keyword_predicate(const NamedField& left) {
    if (tokens_.accept("in")) {
      return among(left);
    }
    if (tokens_.accept("between")) {
      const Literal low = literal();
      tokens_.expect("and");
      const Literal high = literal();
      return checked([&] { return is_between(left, low, high); });
    }
    if (tokens_.accept("under")) {
      const Literal path = literal();
      return checked([&] { return is_under(left, path); });
    }
    return tokens_.accept("within") ? std::optional(within(left)) : std::nullopt;
  }

  Filter among(const NamedField& left) {
    std::vector<Literal> list;
    if (tokens_.peek().kind == Token::Kind::parameter) {
      take_list_item(list);
    } else {
      tokens_.expect("(");
      for (bool more = !tokens_.peek().is(")"); more; more = tokens_.accept(",")) {
        take_list_item(list);
      }
      tokens_.expect(")");
    }
    return checked([&] { return is_among(left, list); });
  }

  /// A `$name` that holds an array stands for its elements.
  void take_list_item(std::vector<Literal>& list) {
    const Token token = tokens_.peek();
    const JsonValue* bound = token.kind == Token::Kind::parameter ? &bound_value(tokens_, token, bindings_) : nullptr;
    const bool spread = bound != nullptr && bound->is_array();
    list_values_ += spread ? bound->items.size() : 1;
    if (list_values_ > kMaxListValues) {
      tokens_.fail(token, "more than " + std::to_string(kMaxListValues) + " values in lists");
    }
    if (!spread) {
      list.push_back(literal());
      return;
    }
    tokens_.take();
    for (const JsonValue& item : bound->items) {
      list.push_back(tokens_.blaming(token, [&] { return literal_of(item); }));
    }
  }

  Filter within(const NamedField& left) {
    if (tokens_.accept("box")) {
      return box(left);
    }
    const double distance = number();
    const double metres = distance * take_unit();
    tokens_.expect("of");
    tokens_.expect("(");
    const GeoPoint centre = point();
    tokens_.expect(")");
    return checked([&] { return is_within(left, metres, centre); });
  }

  Filter box(const NamedField& left) {
    tokens_.expect("(");
    const GeoPoint west = corner();
    tokens_.expect(",");
    const GeoPoint east = corner();
    tokens_.expect(")");
    return checked([&] { return is_in_box(left, west, east); });
  }

  GeoPoint corner() {
    const bool bracketed = tokens_.accept("(");
    const GeoPoint found = point();
    if (bracketed) {
      tokens_.expect(")");
    }
    return found;
  }

  GeoPoint point() {
    const double lat = number();
    tokens_.expect(",");
    const double lon = number();
    return tokens_.blaming(start_, [&] { return expression::checked_point(lat, lon); });
  }

  double take_unit() {
    static constexpr std::array<std::pair<std::string_view, double>, 4> kMetres{
        {{"km", 1000}, {"m", 1}, {"mi", 1609.344}, {"miles", 1609.344}}};
    for (const auto& [unit, metres] : kMetres) {
      if (tokens_.accept(unit)) {
        return metres;
      }
    }
    tokens_.fail_expected("km, m or mi");
  }

  double number() {
    const Token token = tokens_.peek();
    const std::optional<double> value = expression::parse_double(literal().text);
    if (!value) {
      tokens_.fail(token, "expected a number");
    }
    return *value;
  }

  std::optional<Comparison> take_comparison() {
    const std::optional<Comparison> comparison = comparison_of(tokens_.peek().source);
    if (comparison) {
      tokens_.take();
    }
    return comparison;
  }

  NamedField field() {
    const Token token = tokens_.peek();
    NamedField named = bindings_.names.take(tokens_);
    if (one_field_only_) {
      if (only_field_ && *only_field_ != named) {
        tokens_.fail(token, "a refine is about one field, here " + quote(only_field_->name()) + "; give " +
                                quote(named.name()) + " a refine of its own");
      }
      only_field_ = named;
    }
    return named;
  }

  Literal literal() { return take_literal(tokens_, bindings_); }

  template <typename Build>
  Filter checked(Build build) const {
    return tokens_.blaming(start_, build);
  }

  TokenStream tokens_;
  const Bindings& bindings_;
  Token start_;  ///< of the condition that is being read
  std::size_t conditions_ = 0;
  std::size_t list_values_ = 0;
  bool one_field_only_ = false;
  std::optional<NamedField> only_field_;
};

}  // namespace

Filter parse_filter(std::string_view text, const Bindings& bindings, std::string_view label) {
  return FilterParser(label, text, bindings).filter();
}

std::vector<Conjunct> parse_conjuncts(std::string_view text, const Bindings& bindings) {
  std::vector<Conjunct> parts = FilterParser("filter", text, bindings).conjuncts(text);
  if (parts.empty()) {
    parts.push_back({text, parse_filter(text, bindings)});
  }
  return parts;
}

Refine parse_refine(std::string_view text, const Bindings& bindings) {
  return FilterParser("refine", text, bindings).refine();
}

}  // namespace freshet::parse
