#include "searchnode/index/storage/kernels.h"

#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "searchnode/index/storage/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace freshet::index {
namespace HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Of 32 bits. Wider vectors lower the clock of some processors, which slows all the code around these short loops.
constexpr std::size_t kWidestLanes = 8;

/// For each mask of lanes, the numbers of those that are set.
constexpr auto kSetLanes = [] {
  std::array<std::array<std::int32_t, kWidestLanes>, 1 << kWidestLanes> table{};
  for (std::size_t mask = 0; mask < table.size(); ++mask) {
    for (std::size_t rest = mask, at = 0; rest != 0; rest &= rest - 1) table[mask][at++] = std::countr_zero(rest);
  }
  return table;
}();

void unpack_docs_kernel(const std::uint32_t* words, unsigned bits, std::size_t count, std::uint32_t first,
                        std::uint32_t* out) {
  const hn::CappedTag<std::uint32_t, kLanes> tag;
  const auto mask = hn::Set(tag, static_cast<std::uint32_t>((std::uint64_t{1} << bits) - 1));
  for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(tag)) {
    auto docs = hn::Set(tag, first);
    for (std::size_t i = 0, bit = 0; i < count; i += kLanes, bit += bits) {
      const std::uint32_t* word = words + bit / 32 * kLanes + lane;
      const int shift = static_cast<int>(bit % 32);
      const auto low = hn::ShiftRightSame(hn::LoadU(tag, word), shift);
      const auto high = hn::ShiftLeftSame(hn::ShiftLeft<1>(hn::LoadU(tag, word + kLanes)), 31 - shift);
      docs = hn::Add(docs, hn::And(hn::Or(low, high), mask));
      hn::StoreU(docs, tag, out + i + lane);
    }
  }
}

// Steps over runs of sixteen documents, then counts those in the run that are too small.
void find_docs_kernel(const std::uint32_t* docs, const std::uint32_t* wanted, std::size_t count,
                      std::uint8_t* indexes) {
  const hn::CappedTag<std::int32_t, kWidestLanes> tag;
  const auto* signed_docs = reinterpret_cast<const std::int32_t*>(docs);
  std::size_t run = 0;
  for (std::size_t i = 0; i < count; ++i) {
    while (docs[run + kSearchPadding - 1] < wanted[i]) {
      run += kSearchPadding;
    }
    const auto target = hn::Set(tag, static_cast<std::int32_t>(wanted[i]));
    std::size_t at = run;
    for (std::size_t lane = 0; lane < kSearchPadding; lane += hn::Lanes(tag)) {
      at += hn::CountTrue(tag, hn::Lt(hn::LoadU(tag, signed_docs + run + lane), target));
    }
    indexes[i] = static_cast<std::uint8_t>(at) | (docs[at] == wanted[i] ? 0 : kAbsent);
  }
}

// A whole vector is stored each time, which reaches no further than what has been loaded. Highway's own CompressStore
// would do, but that GCC copies its table to the stack at every call.
std::size_t keep_flagged_kernel(std::uint32_t* docs, std::size_t count, const std::uint32_t* flags) {
  const hn::CappedTag<std::uint32_t, kWidestLanes> tag;
  std::size_t kept = 0;
  std::size_t i = 0;
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    std::array<std::uint8_t, 8> wanted;
    hn::StoreMaskBits(tag, hn::Ne(hn::LoadU(tag, flags + i), hn::Zero(tag)), wanted.data());
    const auto lanes = hn::SetTableIndices(tag, kSetLanes[wanted[0]].data());
    hn::StoreU(hn::TableLookupLanes(hn::LoadU(tag, docs + i), lanes), tag, docs + kept);
    kept += hwy::PopCount(wanted[0]);
  }
  for (; i < count; ++i) {
    docs[kept] = docs[i];
    kept += flags[i] == 0 ? 0 : 1;
  }
  return kept;
}

// One signed comparison tests both ends, once the range has been moved to the least numbers.
void mark_entries_kernel(const std::uint32_t* entries, const std::uint32_t* starts, std::size_t count, EntryRange range,
                         std::uint32_t* masks) {
  const hn::CappedTag<std::uint32_t, kWidestLanes> tag;
  const hn::RebindToSigned<decltype(tag)> signed_tag;
  const auto shift = hn::Set(tag, (1U << 31) - range.first);
  const auto end = hn::BitCast(signed_tag, hn::Add(hn::Set(tag, range.end), shift));
  for (std::size_t i = 0; i < count; ++i) {
    std::uint32_t mask = masks[i];
#pragma GCC unroll 4
    for (std::size_t at = 0; at < kSearchPadding; at += hn::Lanes(tag)) {
      const auto some = hn::BitCast(signed_tag, hn::Add(hn::LoadU(tag, entries + starts[i] + at), shift));
      std::array<std::uint8_t, 8> bits;
      hn::StoreMaskBits(signed_tag, hn::Lt(some, end), bits.data());
      mask |= std::uint32_t{bits[0]} << at;
    }
    masks[i] = mask;
  }
}

// Here only for the processor's own instruction that counts bits.
std::size_t count_common_bits_kernel(const std::uint64_t* a, const std::uint64_t* b, std::size_t words) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < words; ++i) count += hwy::PopCount(a[i] & b[i]);
  return count;
}

std::size_t find_code_kernel(const std::uint16_t* codes, std::size_t count, std::uint16_t low, std::uint16_t high) {
  const hn::CappedTag<std::uint16_t, 2 * kWidestLanes> tag;
  std::size_t i = 0;
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    const auto some = hn::LoadU(tag, codes + i);
    const auto within = hn::Eq(some, hn::Min(hn::Max(some, hn::Set(tag, low)), hn::Set(tag, high)));
    if (const auto lane = hn::FindFirstTrue(tag, hn::Or(within, hn::Eq(some, hn::Set(tag, UINT16_MAX)))); lane >= 0) {
      return i + lane;
    }
  }
  while (i < count && (codes[i] < low || codes[i] > high) && codes[i] != UINT16_MAX) {
    ++i;
  }
  return i;
}

std::size_t count_at_least_kernel(const std::int64_t* numbers, std::size_t count, std::int64_t bound) {
  const hn::CappedTag<std::int64_t, kWidestLanes / 2> tag;
  std::size_t below = 0;
  std::size_t i = 0;
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    below += hn::CountTrue(tag, hn::Lt(hn::LoadU(tag, numbers + i), hn::Set(tag, bound)));
  }
  for (; i < count; ++i) {
    below += numbers[i] < bound ? 1 : 0;
  }
  return count - below;
}

}  // namespace HWY_NAMESPACE
}  // namespace freshet::index
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace freshet::index {

HWY_EXPORT(unpack_docs_kernel);
HWY_EXPORT(find_docs_kernel);
HWY_EXPORT(keep_flagged_kernel);
HWY_EXPORT(mark_entries_kernel);
HWY_EXPORT(count_common_bits_kernel);
HWY_EXPORT(find_code_kernel);
HWY_EXPORT(count_at_least_kernel);

void unpack_docs(const std::uint32_t* words, unsigned bits, std::size_t count, std::uint32_t first,
                 std::uint32_t* out) {
  HWY_DYNAMIC_DISPATCH(unpack_docs_kernel)(words, bits, count, first, out);
}

void find_docs(const std::uint32_t* docs, std::span<const std::uint32_t> wanted, std::uint8_t* indexes) {
  HWY_DYNAMIC_DISPATCH(find_docs_kernel)(docs, wanted.data(), wanted.size(), indexes);
}

std::size_t keep_flagged(std::span<std::uint32_t> docs, const std::uint32_t* flags) {
  return HWY_DYNAMIC_DISPATCH(keep_flagged_kernel)(docs.data(), docs.size(), flags);
}

void mark_entries(const std::uint32_t* entries, std::span<const std::uint32_t> starts, EntryRange range,
                  std::uint32_t* masks) {
  HWY_DYNAMIC_DISPATCH(mark_entries_kernel)(entries, starts.data(), starts.size(), range, masks);
}

std::size_t count_common_bits(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b) {
  return HWY_DYNAMIC_DISPATCH(count_common_bits_kernel)(a.data(), b.data(), a.size());
}

std::size_t find_code(std::span<const std::uint16_t> codes, std::uint16_t low, std::uint16_t high) {
  return HWY_DYNAMIC_DISPATCH(find_code_kernel)(codes.data(), codes.size(), low, high);
}

std::size_t count_at_least(std::span<const std::int64_t> numbers, std::int64_t bound) {
  return HWY_DYNAMIC_DISPATCH(count_at_least_kernel)(numbers.data(), numbers.size(), bound);
}

std::uint8_t pack(std::span<const std::uint32_t> values, std::vector<std::uint32_t>& words) {
  std::uint32_t any = 0;
  for (const std::uint32_t value : values) {
    any |= value;
  }
  const unsigned bits = std::bit_width(any);
  if (bits == 0) {
    return 0;
  }
  const std::size_t begin = words.size();
  const std::size_t end = begin + packed_words(values.size(), bits);
  words.resize(end + kLanes);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t bit = i / kLanes * bits;
    std::uint32_t* word = &words[begin + bit / 32 * kLanes + i % kLanes];
    const std::uint64_t both = std::uint64_t{values[i]} << (bit % 32);
    word[0] |= static_cast<std::uint32_t>(both);
    word[kLanes] |= static_cast<std::uint32_t>(both >> 32);
  }
  words.resize(end);
  return static_cast<std::uint8_t>(bits);
}

}  // namespace freshet::index
#endif
