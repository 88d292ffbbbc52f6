#pragma once

#include <boost/container/small_vector.hpp>
#include <vector>

#include "searchnode/analysis/language.h"
#include "searchnode/rewrite/text_request.h"

namespace freshet::rewrite {

/// What the fields of a search call for. A query is read in each of their languages. `collection` must outlive it.
class SearchedFields {
 public:
  SearchedFields(const Collection& collection, const TextRequest& request);

  double weight(FieldIndex field) const { return weight_of(*collection_, weights_, field); }
  const analysis::Language& language(FieldIndex field) const {
    return languages.size() == 1 ? *languages.front() : analysis::Language::named(collection_->fields[field].language);
  }

  boost::container::small_vector<const analysis::Language*, 2> languages;
  bool infix = false;

 private:
  const Collection* collection_;
  std::vector<FieldWeight> weights_;
};

}  // namespace freshet::rewrite
