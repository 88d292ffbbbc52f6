#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "searchnode/index/storage/kernels.h"

namespace freshet::index {

/// A document's place in its segment. Documents stand in key order, so that within a segment ids break ties.
using DocId = std::uint32_t;
using Docs = std::span<const DocId>;
inline constexpr DocId kNoDoc = std::numeric_limits<DocId>::max();

/// Queries work on runs of at most so many documents, for which arrays on the stack have room.
inline constexpr std::size_t kRunSize = 512;
template <typename T>
using PerDoc = std::array<T, kRunSize>;

/// A string's place in a table. In a sorted table, ordinals compare as the strings do.
using Ordinal = std::uint32_t;
inline constexpr Ordinal kNoOrdinal = std::numeric_limits<Ordinal>::max();

/// One bit for each document.
using Bits = std::vector<std::uint64_t>;

inline Bits no_bits(DocId size) {
  return Bits((std::size_t{size} + 63) / 64);
}
inline bool has_bit(const Bits& bits, DocId doc) {
  return ((bits[doc / 64] >> (doc % 64)) & 1) != 0;
}
inline void set_bit(Bits& bits, DocId doc) {
  bits[doc / 64] |= std::uint64_t{1} << (doc % 64);
}

/// Appends the documents in [from, to) whose bits are set.
void list_bits(const Bits& bits, DocId from, DocId to, std::vector<DocId>& out);

/// Appends the documents whose bits differ. Either may be empty, and then has none set.
void list_differences(const Bits& a, const Bits& b, std::vector<DocId>& out);

/// How many of `docs`, which ascend, come before `doc`. Quicker the fewer they are.
inline std::size_t gallop_to(Docs docs, DocId doc) {
  std::size_t passed = 0;
  std::size_t step = 1;
  for (; passed + step < docs.size() && docs[passed + step - 1] < doc; step *= 2) passed += step;
  return std::ranges::lower_bound(docs.subspan(passed, std::min(step, docs.size() - passed)), doc) - docs.begin();
}

/// Calls `visit(i, j)` wherever `few[i]` is `many[j]`. Both ascend.
template <typename Visit>
void for_each_common(Docs few, Docs many, Visit visit) {
  for (std::size_t i = 0, j = 0; i < few.size(); ++i) {
    j += gallop_to(many.subspan(j), few[i]);
    if (j == many.size()) return;
    if (many[j] == few[i]) visit(i, j++);
  }
}

/// Sets the lowest bit of `found` for those of `docs` that are in `set`. Both ascend.
void mark_members(Docs set, Docs docs, std::uint32_t* found);

/// Leaves each document once, in ascending order.
void sort_unique(std::vector<DocId>& docs);

/// Moves to the front the documents at whose index `wanted` holds, and counts them. They are at most `kRunSize`.
///
/// All tests come first: no branch or store then depends on one, so their cache misses overlap.
template <typename Wanted>
std::size_t keep_where(std::span<DocId> docs, Wanted wanted) {
  PerDoc<std::uint32_t> flags;
  for (std::size_t i = 0; i < docs.size(); ++i) {
    flags[i] = wanted(i) ? 1 : 0;
  }
  return keep_flagged(docs, flags.data());
}

/// Calls `visit(i, j)` wherever `docs[i]` is `some[j]`. `some` is what a `keep_where` left of a copy of `docs`.
template <typename Visit>
void for_each_kept(Docs docs, Docs some, Visit visit) {
  for (std::size_t i = 0, j = 0; j < some.size(); ++i) {
    if (docs[i] == some[j]) {
      visit(i, j++);
    }
  }
}

}  // namespace freshet::index
