#pragma once

#include <string>

#include "searchnode/index/postings/term_vectors.h"
#include "searchnode/index/storage/lazy.h"

namespace freshet::index {

/// The postings of a long list that are likely to score best, and what bounds all the others.
struct Champions {
  std::vector<DocId> docs;  ///< ascending
  Block rest;               ///< only `shortest` and `max_tf` are set
  /// For each of `rest.shortest`, the first of the others that is so short.
  std::array<DocId, 3> first_shortest = {};
};

/// The champions among `docs`, which ascend, where a term counts once however often it stands: the shortest.
Champions shortest_of(Docs docs, std::span<const Length> lengths);

/// One term's entry in a nextword index (Williams, Zobel and Bahle): where each common term directly follows it.
class NextWords {
 public:
  /// The vectors know their pairs.
  NextWords(const Postings& postings, const TermVectors& vectors, Ordinal term);

  /// Ascending. `next` has a long list.
  Docs followed_by(Ordinal next) const;

 private:
  std::vector<Ordinal> terms_;
  std::vector<std::uint32_t> starts_;  ///< of each term's documents, and one more that ends the last
  std::vector<DocId> docs_;
};

/// A word as two terms, of which the second may be in another form.
struct Split {
  std::string text;  ///< with a space between them
  Ordinal left = 0;
  Ordinal right = 0;
  DocId example = kNoDoc;  ///< that has them side by side, if one is known
};

/// What spares queries the reading of long posting lists. It is derived from the postings, and so is in no checkpoint.
/// Thread-safe.
class Shortcuts {
 public:
  /// Lists of so many postings begin at least that far apart, which gives each a slot of its own.
  static constexpr std::uint32_t kLongList = 2 * kBlockSize;

  Shortcuts() = default;
  explicit Shortcuts(const Postings& postings) : slots_(postings.lists.back().before / kLongList) {}

  static bool is_long(const Postings& postings, Ordinal term) { return postings.count(term, term + 1) >= kLongList; }

  // These three are for a long list.
  const Champions& champions(const Postings& postings, Ordinal term, std::span<const Length> lengths,
                             bool counts_once) const;
  const NextWords& next_words(const Postings& postings, Ordinal term, const TermVectors& vectors) const;
  template <typename Find>
  const std::vector<Split>& splits(const Postings& postings, Ordinal term, Find find) const {
    return slot_of(postings, term).splits.get(find);
  }
  /// A bit for each of `documents`. Null unless the term is common enough to be worth that memory.
  const Bits* bits(const Postings& postings, Ordinal term, DocId documents) const;

 private:
  struct Slot {
    Lazy<Champions> champions;
    Lazy<Champions> shortest;
    Lazy<NextWords> next_words;
    Lazy<std::vector<Split>> splits;
    Lazy<Bits> bits;
  };

  const Slot& slot_of(const Postings& postings, Ordinal term) const {
    return slots_[postings.lists[term].before / kLongList];
  }

  std::vector<Slot> slots_;
};

}  // namespace freshet::index
