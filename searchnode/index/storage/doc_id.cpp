#include "searchnode/index/storage/doc_id.h"

#include <algorithm>
#include <functional>

namespace freshet::index {
namespace {

/// `std::set_union`, but a rare form beside a common one costs little more than a copy.
DocId* unite(Docs few, Docs many, DocId* out) {
  if (few.size() > many.size()) std::swap(few, many);
  if (8 * few.size() > many.size()) return std::ranges::set_union(few, many, out).out;
  for (const DocId doc : few) {
    const std::size_t before = gallop_to(many, doc);
    out = std::copy_n(many.begin(), before, out);
    many = many.subspan(before);
    if (many.empty() || many.front() != doc) *out++ = doc;
  }
  return std::ranges::copy(many, out).out;
}

/// How many of the first ascend.
std::size_t count_ascending(Docs docs) {
  constexpr std::size_t kStride = 32;  // without a branch, so that the compiler can use vectors
  std::size_t known = 0;
  for (; known + kStride < docs.size(); known += kStride) {
    unsigned falls = 0;
    for (std::size_t i = 0; i < kStride; ++i) falls |= docs[known + i] >= docs[known + i + 1] ? 1 : 0;
    if (falls != 0) break;
  }
  const auto last = std::ranges::adjacent_find(docs.subspan(known), std::greater_equal{});
  return last == docs.end() ? docs.size() : last + 1 - docs.begin();
}

}  // namespace

void list_bits(const Bits& bits, DocId from, DocId to, std::vector<DocId>& out) {
  for (DocId first = from / 64 * 64; first < to; first += 64) {
    for (std::uint64_t word = bits[first / 64]; word != 0; word &= word - 1) {
      const DocId doc = first + std::countr_zero(word);
      if (doc >= from && doc < to) {
        out.push_back(doc);
      }
    }
  }
}

void list_differences(const Bits& a, const Bits& b, std::vector<DocId>& out) {
  if (a.empty() || b.empty()) return list_bits(a.empty() ? b : a, 0, 64 * (a.size() + b.size()), out);
  for (std::size_t word = 0; word < a.size(); ++word) {
    for (std::uint64_t rest = a[word] ^ b[word]; rest != 0; rest &= rest - 1)
      out.push_back(64 * word + std::countr_zero(rest));
  }
}

void mark_members(Docs set, Docs docs, std::uint32_t* found) {
  if (docs.empty()) return;
  set = Docs(std::ranges::lower_bound(set, docs.front()), std::ranges::upper_bound(set, docs.back()));
  if (set.size() < docs.size()) {
    for_each_common(set, docs, [&](std::size_t /*in_set*/, std::size_t i) { found[i] |= 1; });
  } else {
    for_each_common(docs, set, [&](std::size_t i, std::size_t /*in_set*/) { found[i] |= 1; });
  }
}

void sort_unique(std::vector<DocId>& docs) {
  // Mostly they are a few lists, such as those of a word's forms.
  constexpr std::size_t kMostMergedRuns = 8;
  std::array<std::size_t, kMostMergedRuns + 1> bounds{};
  std::size_t runs = 0;
  for (; runs < kMostMergedRuns && bounds[runs] < docs.size(); ++runs) {
    bounds[runs + 1] = bounds[runs] + count_ascending(Docs(docs).subspan(bounds[runs]));
  }
  if (bounds[runs] == docs.size()) {
    for (std::vector<DocId> merged; runs > 1; runs = (runs + 1) / 2) {
      merged.resize(docs.size());
      DocId* out = merged.data();
      const auto start = [&, before = bounds](std::size_t run) { return docs.data() + before[std::min(run, runs)]; };
      for (std::size_t run = 0; run < runs; run += 2) {
        out = unite({start(run), start(run + 1)}, {start(run + 1), start(run + 2)}, out);
        bounds[run / 2 + 1] = out - merged.data();
      }
      merged.resize(out - merged.data());
      docs.swap(merged);
    }
    return;
  }
  const auto [least, greatest] = std::ranges::minmax(docs);
  const DocId spread = greatest - least + 1;
  if (spread / 1024 > docs.size()) {  // too sparse for a bitmap to pay
    std::ranges::sort(docs);
    docs.erase(std::unique(docs.begin(), docs.end()), docs.end());
    return;
  }
  Bits bits = no_bits(spread);
  for (const DocId doc : docs) {
    set_bit(bits, doc - least);
  }
  docs.clear();
  list_bits(bits, 0, spread, docs);
  for (DocId& doc : docs) {
    doc += least;
  }
}

}  // namespace freshet::index
