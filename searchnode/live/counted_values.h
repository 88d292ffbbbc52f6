#pragma once

#include <vector>

#include "searchnode/live/anchor_index.h"

namespace freshet::live {

/// Where a match counts in a query's facets and aggregates. The query must outlive it.
class CountedValues {
 public:
  CountedValues(const ColumnQuery& query, const Collection& collection);

  /// For two versions of a document.
  bool are_same(const DocRef& a, const DocRef& b) const;

 private:
  void add_fields_of(const Filter& filter);

  std::vector<const FacetQuery*> ranges_;  ///< these notice a change only if it crosses a bound
  std::vector<FieldIndex> fields_;         ///< of which any change counts
};

}  // namespace freshet::live
