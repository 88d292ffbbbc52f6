#include "searchnode/index/segment/segment_baseline.h"

#include <algorithm>
#include <array>

namespace freshet::index {
namespace {

std::vector<DocId> changed_docs(const DocValues& now, const DocValues& before) {
  std::vector<DocId> docs;
  if (!now.has_dictionary() || now.dictionary().same_as(before.dictionary())) {
    now.for_each_difference(before, [&](DocId doc) { docs.push_back(doc); });
    sort_unique(docs);
    return docs;
  }
  // A rebuild has renumbered the values.
  const auto keyword = [](const DocValues& values, DocId doc) {
    const Number ordinal = values.numbers()[doc];
    return ordinal ? std::optional(values.dictionary()[*ordinal]) : std::nullopt;
  };
  for (DocId doc = 0; doc < now.numbers().size(); ++doc) {
    if (keyword(now, doc) != keyword(before, doc)) docs.push_back(doc);
  }
  return docs;
}

std::vector<DocId> read_docs_of(const Segment& segment, ArchiveReader& in) {
  std::vector<DocId> docs;
  in.array(docs);
  in.require(std::ranges::all_of(docs, [&](DocId doc) { return doc < segment.size(); }),
             "a changed document lies outside its segment");
  return docs;
}

}  // namespace

SegmentBaseline::SegmentBaseline(const Segment& segment) : values_(segment.fields()) {
  if (segment.deletions() != nullptr) deletions_ = *segment.deletions();
  for (FieldIndex field = 0; field < segment.fields(); ++field) {
    if (const DocValues* values = segment.values(field)) values_[field] = values->without_order();
  }
}

void SegmentBaseline::save_changes(const Segment& segment, ArchiveWriter& out) const {
  std::vector<DocId> deleted;
  if (segment.deletions() != nullptr) list_differences(*segment.deletions(), deletions_, deleted);
  out.array(deleted);
  for (FieldIndex field = 0; field < segment.fields(); ++field) {
    const DocValues* values = segment.values(field);
    if (values == nullptr) continue;
    const std::vector<DocId> docs = changed_docs(*values, *values_[field]);
    out.array(docs);
    if (docs.empty()) continue;
    std::vector<DocAddress> origins(docs.size());
    std::ranges::transform(docs, origins.begin(), [](DocId doc) { return DocAddress{0, doc}; });
    DocValues(std::array{values}, origins).save(out);
  }
}

void SegmentBaseline::restore_changes(Segment& segment, ArchiveReader& in) {
  for (const DocId doc : read_docs_of(segment, in)) {
    in.require(!segment.is_deleted(doc), "a document is deleted twice");
    segment.erase(doc);
  }
  for (FieldIndex field = 0; field < segment.fields(); ++field) {
    if (segment.values(field) == nullptr) continue;
    const std::vector<DocId> docs = read_docs_of(segment, in);
    if (docs.empty()) continue;
    DocValues values;
    values.restore(in, segment.values(field)->type(), docs.size());
    for (DocId place = 0; place < docs.size(); ++place) segment.set(docs[place], field, values[place]);
  }
}

}  // namespace freshet::index
