#pragma once

#include <cstdint>

#include "searchnode/index/segment/segment.h"
#include "searchnode/query/column_query.h"

namespace freshet::live {

/// A set of fields. An update can change a response only if the mask of what it changed meets that of what the query
/// reads. Fields that lie 63 apart share a bit, which costs a needless test at worst.
using FieldMask = std::uint64_t;

/// Stands for the document as a whole, and so for its text. Every query reads it.
inline constexpr FieldMask kWholeDocument = FieldMask{1} << 63;
inline constexpr FieldMask kEveryField = ~FieldMask{0};

/// A query that names its documents by key, as those of `with_last_hits` do, reads every field.
FieldMask fields_read(const ColumnQuery& query, const Collection& collection);
/// Those of them that bear on its total, facets and aggregates, unless it groups. None if it asks for no such thing.
FieldMask fields_counted(const ColumnQuery& query, const Collection& collection);
/// Between two snapshots of one segment.
FieldMask fields_changed(const index::Segment& before, const index::Segment& after, index::DocId doc);

}  // namespace freshet::live
