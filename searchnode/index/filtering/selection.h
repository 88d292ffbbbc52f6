#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "searchnode/index/segment/segment.h"

namespace freshet::index {

struct FieldTotals {
  std::uint64_t documents = 0;  ///< that have at least one token in the field
  std::uint64_t length = 0;     ///< the sum of their lengths
};

/// Some live documents of one segment, with the statistics of their text. Immutable, but that it remembers what it has
/// counted. Thread-safe.
class Selection {
 public:
  /// So few documents of a segment are cheaper to list than to keep in a bitmap.
  static std::size_t most_listed(const Segment& segment) { return std::max<std::size_t>(64, segment.size() / 256); }

  /// `docs` ascend.
  Selection(const Segment& segment, std::vector<DocId> docs);
  /// With each of `flipped` added or taken away. They ascend.
  Selection(const Segment& segment, const Selection& before, Docs flipped);

  DocId size() const { return size_; }
  bool contains(DocId doc) const {
    return bits_.empty() ? std::ranges::binary_search(docs_, doc) : has_bit(bits_, doc);
  }
  /// Appends the documents, ascending.
  void list(std::vector<DocId>& out) const;
  /// Appends the documents that only one of the two has, ascending.
  void list_differences(const Selection& other, std::vector<DocId>& out) const;

  FieldTotals totals(FieldIndex field) const { return fields_[field].totals; }
  /// How many of the documents hold the term. `text` is the segment's index of that field.
  std::uint32_t doc_freq(const TextIndex& text, FieldIndex field, Ordinal term) const;

  std::size_t memory_bytes() const;

 private:
  struct FieldStats {
    FieldTotals totals;
    /// For each long list, 0 or its count plus one. Lists begin at least their length apart, which gives each a place.
    mutable std::vector<std::atomic<std::uint32_t>> doc_freqs;
  };

  static constexpr std::uint32_t kLongList = 256;

  void make_room_for_counts(const Segment& segment);
  std::uint32_t count(const TextIndex& text, Ordinal term) const;

  // One of these two is empty.
  std::vector<DocId> docs_;
  Bits bits_;
  DocId size_ = 0;
  std::vector<FieldStats> fields_;
};

}  // namespace freshet::index
