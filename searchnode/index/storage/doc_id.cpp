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

void sort_unique(std::vector<DocId>& docs) {
  const auto end_of_run = [&](auto from) {
    const auto last = std::adjacent_find(from, docs.end(), std::greater_equal{});
    return last == docs.end() ? last : last + 1;
  };
  const auto second = end_of_run(docs.begin());
  if (second == docs.end()) {
    return;
  }
  if (end_of_run(second) == docs.end()) {  // two lists, such as those of a word and its plural
    std::vector<DocId> merged(docs.size());
    merged.erase(std::set_union(docs.begin(), second, second, docs.end(), merged.begin()), merged.end());
    docs.swap(merged);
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
