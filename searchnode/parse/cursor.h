#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "searchnode/parse/meaning.h"
#include "searchnode/query/column_query.h"

namespace freshet::parse {

/// Where a page ended, with all that scores depend on besides the document itself. Later pages reuse the first one's
/// plan, so an unchanged document keeps its place while statistics drift, and no node has to remember anything.
struct Cursor {
  SortPosition after;
  TextPlan plan;
  std::optional<std::size_t> earlier = {};  ///< its place in `CursorOrigin::earlier`, if it is of those settings
};

/// What a cursor belongs to.
struct CursorOrigin {
  std::uint64_t search = 0;                 ///< a hash of the schema and of the parameters that choose and order hits
  std::optional<WallTime> boost_time;       ///< what `now()` is in the boost and the sort, if it is there
  std::vector<std::uint64_t> earlier = {};  ///< what `search` was under each of the collection's earlier settings
  std::optional<Blend> blend = {};
};

/// URL-safe text.
std::string encode_cursor(const CursorOrigin& origin, const SortPosition& after, const TextPlan& plan);

/// Makes `origin` that of the first page. A cursor is not signed, so its contents are checked like any other input:
/// they must fit `sort`, search no fields but `searched`, and be no larger than a `q` of `query_bytes` could have made
/// them. Throws `QueryError` if it is damaged or of another search.
Cursor decode_cursor(std::string_view text, CursorOrigin& origin, const Collection& collection,
                     const std::vector<SortKey>& sort, const std::vector<FieldIndex>& searched,
                     std::size_t query_bytes = 0);

}  // namespace freshet::parse
