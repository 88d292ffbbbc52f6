#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

/// Which segments to merge. It sees only their sizes, and holds no clock or lock.
namespace freshet::index {

struct SegmentSize {
  std::uint64_t live = 0;
  std::uint64_t deleted = 0;
  std::uint64_t bytes = 0;
};

struct MergeRule {
  /// A segment is rewritten once the smaller ones that can join it hold this many times its documents. So each rewrite
  /// of a document grows its segment by that factor at least, which bounds the work. Where `max_bytes` allows no
  /// more, doubling is enough.
  double growth = 0;
  /// Or once this share of it is deleted.
  double waste = 0;
  // Of the result.
  std::uint64_t max_documents = 0;
  std::uint64_t max_bytes = 0;
  /// Of each source: the postings of deleted documents must be read too.
  std::uint64_t max_deleted = UINT64_MAX;
};

/// The places in `segments` of the largest merge that the rule asks for; none if it asks for none.
std::vector<std::size_t> choose_merge(std::span<const SegmentSize> segments, const MergeRule& rule);

}  // namespace freshet::index
