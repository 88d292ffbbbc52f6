#include "searchnode/execute/collect/facet_cache.h"

#include <algorithm>

#include "searchnode/query/compact_form.h"

namespace freshet::execute {
namespace {

/// Tallies, and all that they were made from that can change.
struct CachedTallies : index::SegmentCache::Entry {
  std::shared_ptr<const Tallies> tallies;
  std::shared_ptr<const index::Selection> selection;
  FieldIndex field = 0;
  std::optional<index::DocValues> values;
  std::int64_t least = 0;

  std::size_t unshared_bytes(const Segment& segment) const {
    return values ? values->unshared_bytes(*segment.values(field)) : 0;
  }
  std::size_t memory_bytes(const Segment& segment) const override {
    return tallies->memory_bytes() + selection->memory_bytes() + unshared_bytes(segment);
  }
  /// Whether the coder's codes mean the same.
  bool fits(const ValueCoder& coder) const {
    return least == coder.least() &&
           (coder.dictionary() == nullptr || coder.dictionary()->same_as(values->dictionary()));
  }
};

std::shared_ptr<const Tallies> ranked(Tallies tallies, const ValueCoder& coder) {
  tallies.rank(coder.dictionary());
  return std::make_shared<const Tallies>(std::move(tallies));
}

Tallies count_all(const ValueCoder& coder, const index::Selection& selection, Deadline& deadline) {
  std::vector<DocId> docs;
  selection.list(docs);
  TallyCounter counter(coder.size(), docs.size());
  for (std::size_t at = 0; at < docs.size(); at += kRunSize) {
    coder.add_codes(Docs(docs).subspan(at, std::min(kRunSize, docs.size() - at)), counter.codes());
    deadline.spend(kRunSize);
  }
  return std::move(counter).finish();
}

std::shared_ptr<const Tallies> patch_tallies(const CachedTallies& entry, const ValueCoder& coder,
                                             const index::Selection& selection, Deadline& deadline) {
  std::vector<DocId> touched;
  if (entry.selection.get() != &selection) {
    selection.list_differences(*entry.selection, touched);
  }
  if (entry.values) {
    coder.reader().values()->for_each_difference(*entry.values, [&](DocId doc) { touched.push_back(doc); });
  }
  index::sort_unique(touched);
  deadline.spend(8 * touched.size());

  std::vector<ValueCode> removed;
  std::vector<ValueCode> added;
  for (const DocId& doc : touched) {
    if (entry.selection->contains(doc)) {
      entry.values ? coder.add_codes(*entry.values, {&doc, 1}, removed) : coder.add_codes({&doc, 1}, removed);
    }
    if (selection.contains(doc)) {
      coder.add_codes({&doc, 1}, added);
    }
  }
  if (removed == added) {
    return entry.tallies;
  }
  deadline.spend(entry.tallies->all().size());
  return ranked(entry.tallies->patched(Tallies::of_codes(std::move(removed)), Tallies::of_codes(std::move(added))),
                coder);
}

}  // namespace

std::shared_ptr<const Tallies> cached_tallies(const FacetQuery& facet, const ValueCoder& coder, const Segment& segment,
                                              const FilterCache& filter,
                                              const std::shared_ptr<const index::Selection>& selection,
                                              Deadline& deadline) {
  std::string key = filter.key();
  CompactWriter writer(key);
  writer.put(facet.field);
  writer.put(facet.bounds);
  writer.put(coder.gives_ranges());

  const auto known = segment.cache().find<CachedTallies>(key);
  const bool fits = known && known->fits(coder);
  if (fits && known->selection == selection && known->unshared_bytes(segment) == 0) {
    return known->tallies;
  }
  const auto entry = std::make_shared<CachedTallies>();
  entry->tallies =
      fits ? patch_tallies(*known, coder, *selection, deadline) : ranked(count_all(coder, *selection, deadline), coder);
  entry->selection = selection;
  entry->field = facet.field.field;
  entry->least = coder.least();
  if (const index::DocValues* values = coder.reader().values()) {
    entry->values = values->without_order();
  }
  segment.cache().keep(key, entry, segment);
  return entry->tallies;
}

}  // namespace freshet::execute
