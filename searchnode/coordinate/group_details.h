#pragma once

#include <span>

#include "searchnode/execute/deadline.h"
#include "searchnode/query/messages.h"

/// The last step for `Hit::group_hits` and `Hit::group_facets`. Both throw `QueryError` if a group has too many values.
namespace freshet::coordinate {

/// For hits that came with all their details, since each group lies in one column.
void finish_group_details(const ColumnQuery& asked, std::span<Hit> hits, execute::Deadline& deadline);
/// For groups that span columns: each reply has a hit, with details, for each of those groups that it holds a part of.
void merge_group_details(const ColumnQuery& asked, std::span<TaskResult> replies, std::span<Hit> hits,
                         execute::Deadline& deadline);

}  // namespace freshet::coordinate
