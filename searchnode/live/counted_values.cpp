#include "searchnode/live/counted_values.h"

#include <algorithm>

#include "searchnode/execute/field_reader.h"

namespace freshet::live {
namespace {

bool in_one_range(const FacetQuery& facet, const DocRef& a, const DocRef& b) {
  const ScalarView first = execute::FieldReader(*a.segment, facet.field).value(a.doc);
  const ScalarView second = execute::FieldReader(*b.segment, facet.field).value(b.doc);
  return is_null(first) == is_null(second) && std::ranges::all_of(facet.bounds, [&](const Scalar& bound) {
           return (compare_views(first, view_of(bound)) < 0) == (compare_views(second, view_of(bound)) < 0);
         });
}

}  // namespace

CountedValues::CountedValues(const ColumnQuery& query, const Collection& collection) {
  for (const FacetQuery& facet : query.facets) {
    const bool has_ranges = facet.kind == FacetQuery::Kind::ranges && has_one_value(facet.field, collection);
    has_ranges ? ranges_.push_back(&facet) : fields_.push_back(facet.field.field);
  }
  for (const Aggregate& aggregate : query.aggregates) {
    if (aggregate.field) fields_.push_back(aggregate.field->field);
  }
  for (const Refine& refine : query.refines) add_fields_of(refine.filter);
  std::erase(fields_, FieldRef::kKey);
}

void CountedValues::add_fields_of(const Filter& filter) {
  if (filter.children.empty()) fields_.push_back(filter.field.field);
  for (const Filter& child : filter.children) add_fields_of(child);
}

bool CountedValues::are_same(const DocRef& a, const DocRef& b) const {
  const auto is_equal = [&](FieldIndex field) {
    return a.segment->value(a.doc, field) == b.segment->value(b.doc, field);
  };
  const auto stays_in_range = [&](const FacetQuery* facet) { return in_one_range(*facet, a, b); };
  return std::ranges::all_of(fields_, is_equal) && std::ranges::all_of(ranges_, stays_in_range);
}

}  // namespace freshet::live
