#pragma once

#include "common/schema/keyword.h"
#include "searchnode/execute/collect/hit_order.h"
#include "searchnode/execute/collect/probe.h"
#include "searchnode/execute/deadline.h"
#include "searchnode/query/heap_bytes.h"

namespace freshet::execute {

/// With the fields that the query asks for. The candidate has its score.
inline Hit read_hit(const ReadView& view, const ColumnQuery& query, const HitOrder& order, const Candidate& candidate,
                    Deadline& deadline) {
  const Segment& segment = *view.state(query.collection).segments[candidate.address.segment];
  const std::vector<Field>& fields = view.collection(query.collection).fields;
  Hit hit{order.position_of(candidate), candidate.score};
  hit.values.reserve(query.fields.size());
  for (const FieldIndex field : query.fields) {
    hit.values.push_back(segment.value(candidate.address.doc, field));
    if (fields[field].is_normalized()) {
      restore_spelling(fields[field], hit.values.back());
    }
  }
  if (query.probe) {
    hit.findings = run_probe(view, query, candidate.address, deadline);
  }
  const std::size_t bytes = sizeof hit + heap_bytes(hit);
  deadline.hold(bytes);
  deadline.spend(16 * query.fields.size() + bytes / 16);
  return hit;
}

}  // namespace freshet::execute
