#include "searchnode/index/segment/value_order.h"

#include <algorithm>

#include "searchnode/index/storage/radix_sort.h"

namespace freshet::index {

ValueOrder::ValueOrder(const NumberArray& numbers) {
  std::vector<Entry> entries;
  std::vector<DocId> nulls;
  entries.reserve(numbers.size());
  for (DocId doc = 0; doc < numbers.size(); ++doc) {
    if (const Number number = numbers[doc]) {
      entries.push_back({*number, doc});
    } else {
      nulls.push_back(doc);
    }
  }
  docs_.reserve(numbers.size());
  arrange(std::move(entries));
  docs_.insert(docs_.end(), nulls.begin(), nulls.end());
}

ValueOrder::ValueOrder(std::vector<Entry> entries) {
  docs_.reserve(entries.size());
  arrange(std::move(entries));
}

void ValueOrder::arrange(std::vector<Entry> entries) {
  constexpr std::size_t kFenceGap = 32;
  if (!entries.empty()) {
    const auto [least, greatest] = std::ranges::minmax(entries, {}, &Entry::number);
    const auto distance = [base = static_cast<std::uint64_t>(least.number)](const Entry& entry) {
      return static_cast<std::uint64_t>(entry.number) - base;
    };
    radix_sort(entries, std::bit_width(distance(greatest)), distance);
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto [number, doc] = entries[i];
    // A common number gets fences of its own on both sides, so that its documents come out in order and alone.
    const bool common = i + kFenceGap < entries.size() && entries[i + kFenceGap].number == number;
    if (i == 0 || (entries[i - 1].number != number && (common || i - fence_places_.back() >= kFenceGap))) {
      fence_numbers_.push_back(number);
      fence_places_.push_back(i);
    }
    docs_.push_back(doc);
  }
  fence_places_.push_back(entries.size());
}

Docs ValueOrder::around(NumberRange range) const {
  const auto fences_up_to = [&](std::int64_t number) -> std::size_t {
    return std::ranges::upper_bound(fence_numbers_, number) - fence_numbers_.begin();
  };
  const std::uint32_t begin = fence_places_[std::max<std::size_t>(fences_up_to(range.low), 1) - 1];
  const std::uint32_t end = fence_places_[fences_up_to(range.high)];
  return range.low <= range.high ? Docs(docs_).subspan(begin, end - begin) : Docs();
}

void ValueOrder::save(ArchiveWriter& out) const {
  out.array(docs_);
  out.array(fence_numbers_);
  out.array(fence_places_);
}

void ValueOrder::restore(ArchiveReader& in, DocId documents) {
  in.array(docs_);
  in.array(fence_numbers_);
  in.array(fence_places_);
  in.require(fence_places_.size() == fence_numbers_.size() + 1 && std::ranges::is_sorted(fence_places_) &&
                 fence_places_.back() <= docs_.size() &&
                 std::ranges::all_of(docs_, [&](DocId doc) { return doc < documents; }),
             "an order lies outside its segment");
}

}  // namespace freshet::index
