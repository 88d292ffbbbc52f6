#include "searchnode/execute/filter_cache.h"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "searchnode/index/filtering/condition.h"
#include "searchnode/query/compact_form.h"

namespace freshet::execute {

namespace {

/// Leaves the documents that pass and are live.
void keep_passing(const Segment& segment, const index::Condition& condition, std::vector<DocId>& docs,
                  Deadline& deadline) {
  std::size_t kept = 0;
  for (std::size_t at = 0; at < docs.size(); at += kRunSize) {
    std::span<DocId> run(&docs[at], std::min(kRunSize, docs.size() - at));
    deadline.spend(run.size());
    run = run.first(condition.keep(run));
    for (const DocId doc : run.first(segment.keep_live(run))) docs[kept++] = doc;
  }
  docs.resize(kept);
}

}  // namespace

/// A selection, and all that it was made from that can change.
struct FilterCache::Entry : index::SegmentCache::Entry {
  std::shared_ptr<const index::Selection> selection;
  std::vector<std::pair<FieldIndex, index::DocValues>> values;
  std::vector<std::pair<FieldIndex, std::int64_t>> times;
  index::Bits deletions;
  DocId deleted = 0;

  std::size_t unshared_bytes(const Segment& segment) const {
    std::size_t sum = 0;
    for (const auto& [field, then] : values) sum += then.unshared_bytes(*segment.values(field));
    return sum;
  }

  bool is_current(const Segment& segment) const { return deleted == segment.deleted() && unshared_bytes(segment) == 0; }

  std::size_t memory_bytes(const Segment& segment) const override {
    return selection->memory_bytes() + index::bytes_of(deletions) + unshared_bytes(segment);
  }
};

FilterCache::FilterCache(const Collection& collection, std::vector<const Filter*> filters, Deadline& deadline)
    : collection_(collection), filters_(std::move(filters)), deadline_(deadline) {
  CompactWriter writer(key_);
  writer.put(filters_.size());
  for (const Filter* filter : filters_) {
    Filter timeless = *filter;
    take_times(timeless);
    writer.put(timeless);
  }
  std::ranges::sort(fields_);
  fields_.erase(std::unique(fields_.begin(), fields_.end()), fields_.end());
}

void FilterCache::take_times(Filter& filter) {
  for (Filter& child : filter.children) take_times(child);
  const FieldIndex field = filter.field.field;
  if (filter.kind <= Filter::Kind::unknown || field == FieldRef::kKey) return;
  fields_.push_back(field);
  if (collection_.fields[field].type != FieldType::timestamp) return;
  for (Scalar* bound : {&filter.low.value, &filter.high.value}) {
    if (auto* time = std::get_if<std::int64_t>(bound)) times_.emplace_back(field, std::exchange(*time, 0));
  }
}

std::shared_ptr<const index::Selection> FilterCache::select(const Segment& segment) const {
  const auto entry = segment.cache().find<Entry>(key_);
  if (entry && entry->times == times_ && entry->is_current(segment)) return entry->selection;
  std::shared_ptr<const index::Selection> selection = entry ? patch(*entry, segment) : nullptr;
  if (selection && selection == entry->selection && entry->is_current(segment)) return selection;
  if (!selection) selection = build(segment);
  if (entry || selection->size() > index::Selection::most_listed(segment)) keep(selection, segment);
  return selection;
}

// Null where it cannot tell which documents to test. An entry may also be of a later snapshot than the segment.
std::shared_ptr<const index::Selection> FilterCache::patch(const Entry& entry, const Segment& segment) const {
  std::vector<DocId> touched;
  for (const auto& [field, then] : entry.values) {
    const index::DocValues& now = *segment.values(field);
    if (!now.dictionary().same_as(then.dictionary())) return nullptr;
    now.for_each_difference(then, [&](DocId doc) { touched.push_back(doc); });
  }
  if (entry.deleted != segment.deleted()) {
    const index::Bits none;
    index::list_differences(entry.deletions, segment.deletions() != nullptr ? *segment.deletions() : none, touched);
  }
  for (std::size_t i = 0; i < times_.size(); ++i) {
    const auto [earlier, later] = std::minmax(times_[i].second, entry.times[i].second);
    const index::DocValues& values = *segment.values(times_[i].first);
    if (earlier == later) continue;
    if (values.order() == nullptr) return nullptr;
    std::ranges::copy(values.order()->around({earlier, later}), std::back_inserter(touched));
    if (values.moved() != nullptr) values.moved()->list(touched);
  }
  index::sort_unique(touched);

  std::vector<DocId> passed;
  std::ranges::copy_if(touched, std::back_inserter(passed), [&](DocId doc) { return entry.selection->contains(doc); });
  keep_passing(segment, index::Condition::of(segment, filters_), touched, deadline_);
  std::vector<DocId> flipped;
  std::ranges::set_symmetric_difference(passed, touched, std::back_inserter(flipped));
  if (flipped.size() > entry.selection->size()) return nullptr;  // a short list may have to become a bitmap
  return flipped.empty() ? entry.selection
                         : std::make_shared<const index::Selection>(segment, *entry.selection, flipped);
}

std::shared_ptr<const index::Selection> FilterCache::build(const Segment& segment) const {
  const index::Condition condition = index::Condition::of(segment, filters_);
  std::vector<DocId> docs;
  if (condition.estimate < segment.size() / 4) {
    condition.list(docs);
    index::sort_unique(docs);
  } else {
    docs.resize(segment.size());
    std::iota(docs.begin(), docs.end(), 0);
  }
  keep_passing(segment, condition, docs, deadline_);
  return std::make_shared<const index::Selection>(segment, std::move(docs));
}

void FilterCache::keep(std::shared_ptr<const index::Selection> selection, const Segment& segment) const {
  auto entry = std::make_shared<Entry>();
  entry->selection = std::move(selection);
  for (const FieldIndex field : fields_) {
    if (const index::DocValues* values = segment.values(field))
      entry->values.emplace_back(field, values->without_order());
  }
  entry->times = times_;
  entry->deleted = segment.deleted();
  if (segment.deletions() != nullptr) entry->deletions = *segment.deletions();
  segment.cache().keep(key_, std::move(entry), segment);
}

}  // namespace freshet::execute
