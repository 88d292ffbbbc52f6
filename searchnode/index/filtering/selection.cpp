#include "searchnode/index/filtering/selection.h"

#include <iterator>

#include "searchnode/index/postings/posting_cursor.h"

namespace freshet::index {
namespace {

void count_length(FieldTotals& totals, Length length, std::int64_t sign) {
  totals.documents += length == 0 ? 0 : sign;
  totals.length += sign * length;
}

}  // namespace

Selection::Selection(const Segment& segment, std::vector<DocId> docs) : size_(docs.size()), fields_(segment.fields()) {
  for (FieldIndex field = 0; field < segment.fields(); ++field) {
    if (const TextIndex* text = segment.text(field)) {
      for (const DocId doc : docs) count_length(fields_[field].totals, text->lengths[doc], 1);
    }
  }
  if (docs.size() <= most_listed(segment)) {
    docs_ = std::move(docs);
    return;
  }
  bits_ = no_bits(segment.size());
  for (const DocId doc : docs) set_bit(bits_, doc);
  make_room_for_counts(segment);
}

Selection::Selection(const Segment& segment, const Selection& before, Docs flipped)
    : bits_(before.bits_), size_(before.size_), fields_(segment.fields()) {
  if (bits_.empty()) {
    std::ranges::set_symmetric_difference(before.docs_, flipped, std::back_inserter(docs_));
  } else {
    for (const DocId doc : flipped) bits_[doc / 64] ^= std::uint64_t{1} << (doc % 64);
    make_room_for_counts(segment);
  }
  for (const DocId doc : flipped) size_ += contains(doc) ? 1 : -1;
  for (FieldIndex field = 0; field < segment.fields(); ++field) {
    if (const TextIndex* text = segment.text(field)) {
      FieldTotals& totals = fields_[field].totals = before.totals(field);
      for (const DocId doc : flipped) count_length(totals, text->lengths[doc], contains(doc) ? 1 : -1);
    }
  }
}

void Selection::make_room_for_counts(const Segment& segment) {
  for (FieldIndex field = 0; field < segment.fields(); ++field) {
    if (const TextIndex* text = segment.text(field)) {
      fields_[field].doc_freqs =
          std::vector<std::atomic<std::uint32_t>>(text->postings.lists.back().before / kLongList);
    }
  }
}

void Selection::list(std::vector<DocId>& out) const {
  out.insert(out.end(), docs_.begin(), docs_.end());
  list_bits(bits_, 0, 64 * bits_.size(), out);
}

void Selection::list_differences(const Selection& other, std::vector<DocId>& out) const {
  if (!bits_.empty() && !other.bits_.empty()) return index::list_differences(bits_, other.bits_, out);
  std::vector<DocId> ours;
  std::vector<DocId> theirs;
  list(ours);
  other.list(theirs);
  std::ranges::set_symmetric_difference(ours, theirs, std::back_inserter(out));
}

std::uint32_t Selection::doc_freq(const TextIndex& text, FieldIndex field, Ordinal term) const {
  if (bits_.empty() || text.postings.count(term, term + 1) < kLongList) return count(text, term);
  std::atomic<std::uint32_t>& known = fields_[field].doc_freqs[text.postings.lists[term].before / kLongList];
  if (known.load(std::memory_order_relaxed) == 0) known.store(count(text, term) + 1, std::memory_order_relaxed);
  return known.load(std::memory_order_relaxed) - 1;
}

std::uint32_t Selection::count(const TextIndex& text, Ordinal term) const {
  if (const Bits* holding = text.shortcuts.bits(text.postings, term, text.lengths.size())) {
    return bits_.empty() ? std::ranges::count_if(docs_, [&](DocId doc) { return has_bit(*holding, doc); })
                         : count_common_bits(bits_, *holding);
  }
  std::uint32_t count = 0;
  if (!bits_.empty() || text.postings.count(term, term + 1) < size_ / 8) {
    text.postings.for_each(term, [&](DocId doc, std::uint32_t /*tf*/) { count += contains(doc) ? 1 : 0; });
    return count;
  }
  PostingCursor cursor(text.postings, term);
  for (std::size_t at = 0; at < docs_.size(); at += kRunSize) {
    const Docs run = Docs(docs_).subspan(at, std::min(kRunSize, docs_.size() - at));
    PerDoc<std::uint32_t> found;
    std::fill_n(found.begin(), run.size(), 0);
    cursor.add_presence(run, found.data());
    count += std::count(found.begin(), found.begin() + run.size(), 1);
  }
  return count;
}

std::size_t Selection::memory_bytes() const {
  std::size_t sum = bytes_of(docs_) + bytes_of(bits_) + bytes_of(fields_);
  for (const FieldStats& field : fields_) sum += bytes_of(field.doc_freqs);
  return sum;
}

}  // namespace freshet::index
