#include <span>
#include <string>
#include <utility>

#include "searchnode/api/instantsearch/attribute.h"
#include "searchnode/api/instantsearch/filters.h"
#include "searchnode/parse/language/filter_parser.h"

namespace freshet::api::instantsearch {
namespace {

using parse::ExpressionError;
using parse::quote;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

Filter facet_filter(std::string_view text, const parse::FieldNames& names) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) {
    throw ExpressionError("expected attribute:value");
  }
  const Attribute attribute = find_attribute(names, text.substr(0, colon));
  const std::string_view value = text.substr(colon + 1);
  if (value.starts_with('-')) {
    return lacks(attribute, has_value(attribute, value.substr(1)));
  }
  return has_value(attribute, value.substr(value.starts_with("\\-") ? 1 : 0));
}

Filter numeric_filter(std::string_view text, const parse::FieldNames& names) {
  constexpr std::string_view kTo = " TO ";
  const std::size_t begin = std::min(text.find_first_of("<>=!:"), text.size());
  const std::size_t end = std::min(text.find_first_not_of("<>=!:", begin), text.size());
  const std::string_view symbol = text.substr(begin, end - begin);
  const std::string_view rest = trimmed(text.substr(end));
  const std::optional<parse::Comparison> comparison = parse::comparison_of(symbol);
  const std::size_t to = rest.find(kTo);
  if (!comparison && (symbol != ":" || to == std::string_view::npos)) {
    throw ExpressionError("expected a comparison, such as price>=10 or price:10 TO 20");
  }
  const Attribute attribute = find_attribute(names, trimmed(text.substr(0, begin)));
  return comparison ? has_number(attribute, *comparison, rest)
                    : has_number_between(attribute, trimmed(rest.substr(0, to)), trimmed(rest.substr(to + kTo.size())));
}

std::span<const JsonValue> entries_of(const JsonValue& value) {
  return value.is_array() ? std::span(value.items) : std::span(&value, 1);
}

Filter read_filter_list(const std::string& label, const JsonValue& filters, const parse::FieldNames& names,
                        Filter (*read_one)(std::string_view, const parse::FieldNames&)) {
  Filter all;
  std::size_t conditions = 0;
  for (const JsonValue& choice : entries_of(filters)) {
    std::optional<Filter> any;
    for (const JsonValue& entry : entries_of(choice)) {
      if (!entry.is_string() || ++conditions > parse::kMaxConditions) {
        throw ExpressionError(label + " takes up to " + std::to_string(parse::kMaxConditions) +
                              " strings, in an array or in arrays within it");
      }
      try {
        if (!entry.text.empty()) {
          any = parse::disjunction(std::move(any).value_or(parse::never()), read_one(entry.text, names));
        }
      } catch (const ExpressionError& error) {
        throw ExpressionError(label + ", in " + quote(entry.text) + ": " + error.what());
      }
    }
    all = parse::conjunction(std::move(all), std::move(any).value_or(Filter{}));
  }
  return all;
}

}  // namespace

Filter read_facet_filters(const JsonValue& filters, const parse::FieldNames& names) {
  return read_filter_list("facetFilters", filters, names, facet_filter);
}

Filter read_numeric_filters(const JsonValue& filters, const parse::FieldNames& names) {
  return read_filter_list("numericFilters", filters, names, numeric_filter);
}

}  // namespace freshet::api::instantsearch
