#pragma once

#include "searchnode/cluster/column_job.h"

namespace freshet::coordinate {

/// Gets the job answered by any of its column's nodes. A node that fails is followed by the next at once, and one that
/// is silent is joined by the next; the first answer counts. With `dispensable`, nodes thought dead get little time.
void ask_column(cluster::Reactor& reactor, cluster::ColumnJob job, bool dispensable, cluster::OnAnswer done);

}  // namespace freshet::coordinate
