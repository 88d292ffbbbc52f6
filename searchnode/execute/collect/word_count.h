#pragma once

#include <optional>

#include "searchnode/execute/segment_query.h"

namespace freshet::execute {

/// The number of matches, where one word alone decides them: the document frequency of its commonest term, and the few
/// documents that have it only in another form. Empty for any other query, and where that would save little.
std::optional<std::uint64_t> count_by_doc_freq(SegmentQuery& query);

}  // namespace freshet::execute
