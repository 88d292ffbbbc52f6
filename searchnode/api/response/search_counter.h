#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/json/json_writer.h"
#include "searchnode/coordinate/operation.h"
#include "searchnode/parse/scoped_collection.h"
#include "searchnode/parse/search_spec.h"

namespace freshet::api {

/// Counts a search in the analytics once it has its answer. It does nothing if the node or the request has none.
class SearchCounter {
 public:
  /// The context's catalog must outlive it.
  SearchCounter(const parse::ScopedCollection& scoped, const parse::SearchSpec& spec);

  /// Also writes the answer's id, as the member `name`. Call it once.
  void count(bool found, const coordinate::Freshness& freshness, std::string_view name, JsonWriter& json) const;

 private:
  analytics::Analytics* analytics_;
  const Collection* collection_;
  std::string typed_;
  bool as_you_type_;
  bool is_new_;
  std::uint64_t visitor_;
};

}  // namespace freshet::api
