#include "searchnode/live/fields_read.h"

#include <optional>
#include <vector>

namespace freshet::live {
namespace {

/// Gathers the fields that the parts of a query name.
struct FieldCollector {
  template <typename Part>
  void add(const std::vector<Part>& parts) {
    for (const Part& part : parts) add(part);
  }
  template <typename Part>
  void add(const std::optional<Part>& part) {
    if (part) add(*part);
  }
  template <typename... Parts>
  void add_all(const Parts&... parts) {
    (add(parts), ...);
  }

  void add(FieldIndex field) { mask |= field == FieldRef::kKey ? 0 : index::mask_of(field); }
  void add(const FieldRef& field) { add(field.field); }
  void add(const Filter& filter) {
    const bool is_test = filter.kind != Filter::Kind::all && filter.kind != Filter::Kind::any &&
                         filter.kind != Filter::Kind::negate && filter.kind != Filter::Kind::unknown;
    is_test ? add(filter.field) : add(filter.children);
  }
  void add(const Boost& boost) {
    if (boost.op == Boost::Op::field || boost.op == Boost::Op::distance) add(boost.field);
    add_all(boost.operands, boost.conditions);
  }
  void add(const SortKey& key) {
    if (key.by == SortKey::By::field || key.by == SortKey::By::distance) add(key.field);
    add(key.formula);
  }
  void add(const Refine& refine) { add(refine.filter); }
  void add(const FacetQuery& facet) { add(facet.field); }
  void add(const Aggregate& aggregate) { add(aggregate.field); }
  void add(const Grouping& grouping) { add_all(grouping.field, grouping.facets); }
  void add(const Probe& probe) { add_all(probe.boosts, probe.conditions); }

  FieldMask mask = index::kWholeDocument;
};

}  // namespace

FieldMask fields_read(const ColumnQuery& query, const Collection& collection) {
  // A member that is added to the query must be judged here, or this does not compile.
  const auto& [collection_index, text, filter, refines, now, boost, sort, after, limit, fields, count, facets, group_by,
               aggregates, probe, pins, neighbours] = query;
  if (filter.kind == Filter::Kind::in && filter.field.field == FieldRef::kKey) return index::kEveryField;
  FieldCollector read;
  read.add_all(filter, refines, boost, sort, fields, facets, group_by, aggregates, probe);
  if (now) read.add(collection.expires);
  return read.mask;
}

FieldMask fields_read(const Task& task, const Collection& collection) {
  const auto& [query, stats_request, last, nearest] = task;
  FieldCollector read{fields_read(query, collection)};
  if (nearest) read.add(nearest->distinct);
  return read.mask;
}

FieldMask fields_counted(const ColumnQuery& query, const Collection& collection) {
  if (!query.count && query.facets.empty() && query.aggregates.empty()) return 0;
  FieldCollector read;
  read.add_all(query.filter, query.refines, query.facets, query.aggregates);
  if (query.now) read.add(collection.expires);
  return read.mask;
}

}  // namespace freshet::live
