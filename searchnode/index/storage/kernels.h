#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

/// Bit packing in four interleaved lanes: value i lies in lane i % 4, and word w of a lane at index 4 * w + lane. One
/// vector operation so unpacks four neighbours. The loops are compiled for each instruction set, and chosen at run
/// time.
namespace freshet::index {

inline constexpr std::uint32_t kLanes = 4;
/// Unpacking reads this many words past the end of what was packed, and a search this many past the last document.
inline constexpr std::size_t kPackedPadding = 2 * kLanes;
inline constexpr std::size_t kSearchPadding = 16;
inline constexpr std::uint8_t kAbsent = 0xFF;

constexpr std::size_t packed_words(std::size_t count, unsigned bits) {
  return ((count + kLanes - 1) / kLanes * bits + 31) / 32 * kLanes;
}

/// Appends the values in as few bits each as the greatest needs, and returns that number.
std::uint8_t pack(std::span<const std::uint32_t> values, std::vector<std::uint32_t>& words);

inline std::uint32_t unpack_one(const std::uint32_t* words, unsigned bits, std::size_t i) {
  const std::size_t bit = i / kLanes * bits;
  const std::uint32_t* word = words + bit / 32 * kLanes + i % kLanes;
  const std::uint64_t both = word[0] | std::uint64_t{word[kLanes]} << 32;
  return (both >> (bit % 32)) & ((std::uint64_t{1} << bits) - 1);
}

/// Each packed value is the gap to the document four places before; the first four count from `first`. Writes `count`
/// documents, rounded up to a multiple of four.
void unpack_docs(const std::uint32_t* words, unsigned bits, std::size_t count, std::uint32_t first, std::uint32_t* out);

/// For each of `wanted`, which ascend, its index in `docs` or `kAbsent`. `docs` ascend to at least the last of
/// `wanted`, and on through `kSearchPadding` further entries. All are below 2^31.
void find_docs(const std::uint32_t* docs, std::span<const std::uint32_t> wanted, std::uint8_t* indexes);

/// Moves to the front the documents whose flag is not 0, and counts them.
std::size_t keep_flagged(std::span<std::uint32_t> docs, const std::uint32_t* flags);

/// The numbers from `first` up to, but not including, `end`. Both are below 2^31.
struct EntryRange {
  std::uint32_t first = 0;
  std::uint32_t end = 0;

  bool operator==(const EntryRange&) const = default;
};
/// For each of `starts`, sets bit i of its mask if `entries[start + i]` lies in the range, for i below
/// `kSearchPadding`.
void mark_entries(const std::uint32_t* entries, std::span<const std::uint32_t> starts, EntryRange range,
                  std::uint32_t* masks);

/// How many bits are set in both, which are of one size.
std::size_t count_common_bits(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b);

/// The index of the first code that is from `low` to `high`, or is `UINT16_MAX`; their number if there is none.
std::size_t find_code(std::span<const std::uint16_t> codes, std::uint16_t low, std::uint16_t high);

/// How many of the numbers are `bound` or more.
std::size_t count_at_least(std::span<const std::int64_t> numbers, std::int64_t bound);

}  // namespace freshet::index
