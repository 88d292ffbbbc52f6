#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace freshet::index {

/// A stable sort by an unsigned key of at most `bits` bits.
template <typename T, typename KeyOf>
void radix_sort(std::vector<T>& items, unsigned bits, KeyOf key_of) {
  constexpr unsigned kDigit = 11;
  constexpr std::size_t kDigits = 1 << kDigit;
  if (items.size() < 256) {
    std::stable_sort(items.begin(), items.end(), [&](const T& a, const T& b) { return key_of(a) < key_of(b); });
    return;
  }
  std::vector<T> sorted(items.size());
  for (unsigned shift = 0; shift < bits; shift += kDigit) {
    std::array<std::uint32_t, kDigits + 1> starts{};
    for (const T& item : items) {
      ++starts[(key_of(item) >> shift) % kDigits + 1];
    }
    for (std::size_t digit = 1; digit < kDigits; ++digit) {
      starts[digit] += starts[digit - 1];
    }
    for (const T& item : items) {
      sorted[starts[(key_of(item) >> shift) % kDigits]++] = item;
    }
    items.swap(sorted);
  }
}

}  // namespace freshet::index
