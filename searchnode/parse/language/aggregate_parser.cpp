#include "searchnode/parse/language/aggregate_parser.h"

#include <algorithm>
#include <array>
#include <utility>

#include "searchnode/parse/language/comma_list.h"
#include "searchnode/parse/language/facet_parser.h"

namespace freshet::parse {
namespace {

using Function = Aggregate::Function;

Function take_function(TokenStream& tokens) {
  using enum Aggregate::Function;
  static constexpr std::array<std::pair<std::string_view, Function>, 5> kFunctions{
      {{"count", count}, {"sum", sum}, {"avg", avg}, {"min", min}, {"max", max}}};
  for (const auto& [name, function] : kFunctions) {
    if (tokens.accept(name)) {
      tokens.expect("(");
      return function == count && tokens.accept("distinct") ? count_distinct : function;
    }
  }
  tokens.fail_expected("count, sum, avg, min or max");
}

FieldRef argument_of(Function function, const NamedField& field) {
  if (function == Function::count || function == Function::count_distinct) {
    return values_of(field, 0).field;
  }
  const bool takes_times = function == Function::min || function == Function::max;
  if (!has_stats(field) || (field.is(FieldType::timestamp) && !takes_times)) {
    throw ExpressionError((takes_times ? "needs a number or a timestamp, not " : "needs a number, not ") +
                          field.describe());
  }
  return ref_of(field);
}

NamedAggregate take_aggregate(TokenStream& tokens, const FieldNames& names) {
  const char* begin = tokens.peek().source.data();
  Aggregate aggregate{take_function(tokens)};
  if (aggregate.function != Function::count || !tokens.accept("*")) {
    const expression::Token token = tokens.peek();
    const NamedField field = names.take(tokens);
    aggregate.field = tokens.blaming(token, [&] { return argument_of(aggregate.function, field); });
  }
  const std::string_view bracket = tokens.peek().source;
  tokens.expect(")");
  return {take_alias(tokens).value_or(std::string(begin, bracket.end())), std::move(aggregate)};
}

}  // namespace

std::vector<NamedAggregate> parse_aggregates(std::string_view text, const FieldNames& names) {
  TokenStream tokens("aggregates", text);
  std::vector<NamedAggregate> aggregates;
  take_comma_list(tokens, [&](const expression::Token& start) {
    NamedAggregate next = take_aggregate(tokens, names);
    const auto namesake = std::ranges::find(aggregates, next.name, &NamedAggregate::name);
    if (namesake == aggregates.end()) {
      aggregates.push_back(std::move(next));
    } else if (namesake->aggregate != next.aggregate) {
      tokens.fail(start, "two aggregates are called " + quote(next.name));
    }
    if (aggregates.size() > kMaxAggregates) {
      tokens.fail(start, "more than " + std::to_string(kMaxAggregates) + " aggregates");
    }
  });
  return aggregates;
}

}  // namespace freshet::parse
