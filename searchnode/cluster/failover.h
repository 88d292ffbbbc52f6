#pragma once

#include "searchnode/cluster/column_job.h"

namespace freshet::cluster {

/// Gets the job answered by any of its column's nodes. A node that fails is followed by the next at once, and one that
/// is silent is joined by the next; the first answer counts. With `dispensable`, nodes thought dead get little time.
void ask_column(Lane& lane, ColumnJob job, bool dispensable, OnAnswer done);

}  // namespace freshet::cluster
