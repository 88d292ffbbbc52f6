#pragma once

#include <boost/container/small_vector.hpp>
#include <span>

#include "common/schema/schema.h"
#include "searchnode/analysis/language.h"

namespace freshet::rewrite {

/// What the fields of a search call for. A query is read in each of their languages.
struct SearchedFields {
  SearchedFields(const Collection& collection, std::span<const FieldIndex> fields);

  boost::container::small_vector<const analysis::Language*, 2> languages;
  bool infix = false;
};

}  // namespace freshet::rewrite
