#pragma once

#include <optional>
#include <vector>

#include "searchnode/execute/collect/tallies.h"
#include "searchnode/execute/field_reader.h"
#include "searchnode/query/column_query.h"

namespace freshet::execute {

/// Gives the values that a facet counts in one segment their codes. The facet and the segment must outlive it.
class ValueCoder {
 public:
  /// Empty where there are no codes: for floats, for numbers that lie too far apart, and where several of a document's
  /// values may fall into one bucket.
  static std::optional<ValueCoder> of(const FacetQuery& facet, const FieldReader& reader);

  const FieldReader& reader() const { return reader_; }
  /// Null unless codes are its ordinals.
  const index::Dictionary* dictionary() const;
  /// All codes are below it.
  std::size_t size() const { return size_; }
  /// Whether a code is the place of a bucket of the facet's ranges.
  bool gives_ranges() const { return bounds_ != nullptr; }
  /// The number that code 0 stands for.
  std::int64_t least() const { return least_; }
  /// Of a value that a bucket of this one value has.
  std::optional<ValueCode> find(const ScalarView& value) const;

  /// Appends the codes of the documents' values.
  void add_codes(Docs docs, std::vector<ValueCode>& codes) const;
  /// The same from an earlier or later snapshot of the field's doc values, which has the same `least`.
  void add_codes(const index::DocValues& values, Docs docs, std::vector<ValueCode>& codes) const;

 private:
  ValueCoder(const FacetQuery& facet, const FieldReader& reader) : field_(&facet.field), reader_(reader) {}

  const FieldRef* field_;
  FieldReader reader_;
  const std::vector<Scalar>* bounds_ = nullptr;
  std::int64_t least_ = 0;
  std::size_t size_ = 0;
};

/// Whether a bucket may hold several of the values that a segment stores.
bool merges_values(const FacetQuery& facet);

}  // namespace freshet::execute
