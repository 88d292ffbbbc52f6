#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "searchnode/api/native/search_handler.h"

namespace freshet::api {

/// One ranking over the searches of a multi-search.
class MergedRanking {
 public:
  /// Reads `limit` and `offset`. Throws `QueryError`.
  explicit MergedRanking(const parse::Parameters& shared);

  /// A handler that writes all of its answer but the hits. It must outlive this object. Throws what `refusing` catches.
  HandlerPtr add(parse::ScopedCollection scoped, const parse::Parameters& parameters);
  /// The members `hits` and `total`, once the searches are complete.
  void write(JsonWriter& json, AnswerMeter& meter) const;

 private:
  std::optional<std::uint32_t> limit_;
  std::uint32_t offset_;
  std::uint32_t greatest_limit_ = 0;  ///< of the searches
  std::vector<SortKey> sort_;         ///< the first search's
  std::vector<const SearchHandler*> searches_;
};

}  // namespace freshet::api
