#include "searchnode/index/storage/doc_id.h"

#include <algorithm>
#include <functional>

namespace freshet::index {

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
  for (std::size_t i = 0; i < docs.size() && !set.empty(); ++i) {
    std::size_t step = 1;
    for (; step < set.size() && set[step - 1] < docs[i]; step *= 2) set = set.subspan(step);
    set = set.subspan(std::ranges::lower_bound(set.first(std::min(step, set.size())), docs[i]) - set.begin());
    found[i] |= !set.empty() && set.front() == docs[i] ? 1 : 0;
  }
}

void sort_unique(std::vector<DocId>& docs) {
  // Mostly they are a few lists, such as those of a word's forms.
  constexpr std::size_t kMostMergedRuns = 8;
  std::array<std::size_t, kMostMergedRuns + 1> bounds{};
  std::size_t runs = 0;
  for (; runs < kMostMergedRuns && bounds[runs] < docs.size(); ++runs) {
    const auto last = std::adjacent_find(docs.begin() + bounds[runs], docs.end(), std::greater_equal{});
    bounds[runs + 1] = last == docs.end() ? docs.size() : last + 1 - docs.begin();
  }
  if (bounds[runs] == docs.size()) {
    for (std::vector<DocId> merged; runs > 1; runs = (runs + 1) / 2) {
      merged.resize(docs.size());
      auto out = merged.begin();
      const auto start = [&, before = bounds](std::size_t run) { return docs.begin() + before[std::min(run, runs)]; };
      for (std::size_t run = 0; run < runs; run += 2) {
        out = std::set_union(start(run), start(run + 1), start(run + 1), start(run + 2), out);
        bounds[run / 2 + 1] = out - merged.begin();
      }
      merged.erase(out, merged.end());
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
