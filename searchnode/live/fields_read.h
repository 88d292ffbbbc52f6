#pragma once

#include "searchnode/index/field_mask.h"
#include "searchnode/query/messages.h"

/// An update can change a response only if it changes a field that the request reads.
namespace freshet::live {

using index::FieldMask;

/// Each reads `kWholeDocument`. A query whose whole filter is a list of keys, as `with_last_hits` makes them, reads
/// every field.
FieldMask fields_read(const ColumnQuery& query, const Collection& collection);
FieldMask fields_read(const Task& task, const Collection& collection);
/// Those that bear on its total, facets and aggregates, unless it groups. None if it asks for no such thing.
FieldMask fields_counted(const ColumnQuery& query, const Collection& collection);

}  // namespace freshet::live
