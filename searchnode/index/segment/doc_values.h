#pragma once

#include "searchnode/index/segment/doc_map.h"
#include "searchnode/index/segment/value_order.h"
#include "searchnode/index/storage/dictionary.h"
#include "searchnode/index/storage/doc_set.h"

namespace freshet::index {

bool has_doc_values(const Field& field);
/// Whether a field lives in `DocValues` alone. A change to any other makes a new document.
bool changes_in_place(const Field& field);

/// A field that has one value in each document, as a number: a keyword or path by its ordinal, a float by `ordered`, a
/// point by its latitude. A copy shares all that neither side changes.
class DocValues {
 public:
  DocValues() = default;
  DocValues(FieldType type, ValuesByDoc values);
  DocValues(std::span<const DocValues* const> sources, std::span<const DocAddress> origins);

  FieldType type() const { return type_; }
  bool has_dictionary() const { return type_ == FieldType::keyword || type_ == FieldType::path; }
  const NumberArray& numbers() const { return numbers_; }
  const Dictionary& dictionary() const { return dictionary_; }
  std::optional<GeoPoint> point(DocId doc) const;
  Value operator[](DocId doc) const;

  void set(DocId doc, const Value& value);
  /// A copy for comparing with later, which keeps no order alive.
  DocValues without_order() const;
  /// What this holds that a copy does not. If 0, the two are equal.
  std::size_t unshared_bytes(const DocValues& other) const;
  /// The documents, maybe twice, in which a copy has come to differ.
  void for_each_difference(const DocValues& other, const std::function<void(DocId)>& visit) const;
  /// Sets here what has been set in another between its snapshots `seen` and `now`.
  void catch_up(const DocValues& seen, const DocValues& now);

  /// Null if there is none. It is wrong about the documents in `moved`, which readers must look at themselves.
  const ValueOrder* order() const { return order_ ? &*order_ : nullptr; }
  const DocSet* moved() const { return moved_ ? &*moved_ : nullptr; }
  void build_order();
  /// Whether so much has changed in place that building it anew would pay.
  bool needs_rebuild() const;

  std::size_t memory_bytes() const;
  void save(ArchiveWriter& out) const;
  void restore(ArchiveReader& in, FieldType type, DocId documents);

 private:
  void note_moved(DocId doc);

  FieldType type_ = FieldType::integer;
  NumberArray numbers_;
  NumberArray longitudes_;
  Dictionary dictionary_;
  Shared<ValueOrder> order_;
  Shared<DocSet> moved_;
  bool order_dropped_ = false;
};

}  // namespace freshet::index
