#pragma once

#include "searchnode/index/column_index.h"
#include "searchnode/index/column_state.h"

/// The parts of `execute`, which work on the index's own types.
namespace freshet::execute {

using index::DocAddress;
using index::DocId;
using index::Docs;
using index::keep_where;
using index::kNoDoc;
using index::kRunSize;
using index::Ordinal;
using index::PerDoc;
using index::ReadView;
using index::Segment;

}  // namespace freshet::execute
