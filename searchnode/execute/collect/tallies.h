#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "searchnode/execute/index_names.h"

namespace freshet::execute {

/// Stands for a value within one segment: a keyword's ordinal, a list's entry, a number's distance from the least, or
/// the range that it falls into.
using ValueCode = std::uint32_t;

struct Tally {
  ValueCode code = 0;
  std::uint32_t count = 0;
};

/// How many of some documents of one segment have each value of a field. Nothing in it needs a string to be read.
class Tallies {
 public:
  Tallies() = default;
  /// From a code for each value of each document.
  static Tallies of_codes(std::vector<ValueCode> codes);
  /// From a count for each code.
  static Tallies of_counts(std::span<const std::uint32_t> counts);
  /// `removed` must have been counted here.
  Tallies patched(const Tallies& removed, const Tallies& added) const;

  /// By code. None is 0.
  std::span<const Tally> all() const { return all_; }
  std::uint32_t count_of(ValueCode code) const;

  /// The first `count`, by falling count and then by value. Codes are in the
  /// order of their values, except for those that updates have added to a `dictionary`.
  std::vector<Tally> fullest(std::size_t count, const index::Dictionary* dictionary) const;
  /// Makes `fullest` quick, up to the size of a usual facet.
  void rank(const index::Dictionary* dictionary);

  std::size_t memory_bytes() const { return index::bytes_of(all_) + index::bytes_of(ranked_); }

 private:
  std::vector<Tally> all_;
  std::vector<Tally> ranked_;
};

/// Makes tallies of codes that come a run at a time: in an array if they are likely to fill it, else by sorting them.
class TallyCounter {
 public:
  TallyCounter() = default;
  /// For codes below `size`, of at most `expected` documents.
  TallyCounter(std::size_t size, std::size_t expected) : counts_(size < 64 + 4 * expected ? size : 0) {}

  /// Where to append the next run's codes.
  std::vector<ValueCode>& codes();
  Tallies finish() &&;
  std::size_t memory_bytes() const { return index::bytes_of(counts_) + index::bytes_of(codes_); }

 private:
  std::vector<std::uint32_t> counts_;
  std::vector<ValueCode> codes_;
};

}  // namespace freshet::execute
