#include "searchnode/rewrite/searched_fields.h"

#include <algorithm>

namespace freshet::rewrite {

SearchedFields::SearchedFields(const Collection& collection, const TextRequest& request)
    : collection_(&collection), weights_(request.weights) {
  for (const FieldIndex index : request.fields) {
    const Field& field = collection.fields[index];
    const analysis::Language* language = &analysis::Language::named(field.language);
    if (std::ranges::count(languages, language) == 0) languages.push_back(language);
    infix = infix || field.infix;
  }
}

}  // namespace freshet::rewrite
