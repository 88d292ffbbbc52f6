#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "searchnode/index/storage/string_table.h"

namespace freshet::index {

/// Calls `visit(string, list, ordinal)` for every string of some sorted lists, in the order of the strings. Equal
/// strings come in the order of their lists.
template <typename Visit>
void merge_sorted(std::span<const StringList* const> lists, Visit visit) {
  struct Head {
    std::uint64_t head;
    std::string_view string;
    std::uint32_t list;
    Ordinal ordinal;
  };
  const auto at = [&](std::uint32_t list, Ordinal ordinal) {
    const std::string_view string = (*lists[list])[ordinal];
    return Head{head_of(string), string, list, ordinal};
  };
  const auto later = [](const Head& a, const Head& b) {
    if (a.head != b.head) {
      return a.head > b.head;
    }
    const int order = a.string.compare(b.string);
    return order != 0 ? order > 0 : a.list > b.list;
  };

  std::vector<Head> heap;
  for (std::uint32_t list = 0; list < lists.size(); ++list) {
    if (lists[list]->size() != 0) {
      heap.push_back(at(list, 0));
    }
  }
  std::make_heap(heap.begin(), heap.end(), later);
  while (!heap.empty()) {
    std::pop_heap(heap.begin(), heap.end(), later);
    Head& least = heap.back();
    bool more = true;
    do {  // the heap is left alone while one list stays ahead, as lists of serial keys do
      visit(least.string, least.list, least.ordinal);
      more = least.ordinal + 1 < lists[least.list]->size();
      if (more) {
        least = at(least.list, least.ordinal + 1);
      }
    } while (more && !later(least, heap.front()));
    if (more) {
      std::push_heap(heap.begin(), heap.end(), later);
    } else {
      heap.pop_back();
    }
  }
}

}  // namespace freshet::index
