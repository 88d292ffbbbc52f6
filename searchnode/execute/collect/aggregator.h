#pragma once

#include <optional>
#include <vector>

#include "searchnode/execute/collect/label_table.h"
#include "searchnode/execute/field_reader.h"
#include "searchnode/query/aggregate.h"

namespace freshet::execute {

/// Works out one aggregate over the segments of a view. The aggregate and the view must outlive it.
class Aggregator {
 public:
  explicit Aggregator(const Aggregate& aggregate) : aggregate_(aggregate) {}

  /// What follows is of this segment, in which no more than `expected` documents match.
  void begin(const Segment& segment, std::size_t expected);
  void add(Docs docs);
  AggregateResult finish();
  std::size_t memory_bytes() const { return distinct_.memory_bytes() + seen_.size() / 8; }

 private:
  void add_integers(Docs docs);
  void add_entries(DocId doc);
  /// False if the segment has given this ordinal before, and once is enough.
  bool is_new(Ordinal ordinal);
  void add_value(const ScalarView& value);

  const Aggregate& aggregate_;
  AggregateResult result_;
  ScalarView extreme_;
  LabelTable distinct_;
  std::optional<FieldReader> reader_;
  std::vector<bool> seen_;  ///< by ordinal, where that is worth keeping
};

}  // namespace freshet::execute
