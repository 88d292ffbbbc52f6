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

void sort_unique(std::vector<DocId>& docs) {
  if (std::ranges::adjacent_find(docs, std::greater_equal{}) == docs.end()) {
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
