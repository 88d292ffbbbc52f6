#include "searchnode/index/vectors/kernels.h"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "searchnode/index/vectors/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace freshet::index {
namespace HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void dot_products_kernel(const std::int16_t* query, std::size_t size, const std::int8_t* const* rows, std::size_t count,
                         std::int32_t* products) {
  for (std::size_t row = 0; row < count; row += 2) {
    // Two rows at once share the query's loads.
    const std::size_t next = std::min(row + 1, count - 1);
    const std::int8_t* a = rows[row];
    const std::int8_t* b = rows[next];
    std::int32_t sum_a = 0;
    std::int32_t sum_b = 0;
    std::size_t i = 0;
#if HWY_TARGET != HWY_SCALAR
    const hn::CappedTag<std::int16_t, 32> words;
    const hn::Rebind<std::int8_t, decltype(words)> bytes;
    const hn::RepartitionToWide<decltype(words)> wide;
    auto a0 = hn::Zero(wide);
    auto a1 = a0;
    auto b0 = a0;
    auto b1 = a0;
    for (; i + hn::Lanes(words) <= size; i += hn::Lanes(words)) {
      const auto some = hn::LoadU(words, query + i);
      a0 = hn::ReorderWidenMulAccumulate(wide, some, hn::PromoteTo(words, hn::LoadU(bytes, a + i)), a0, a1);
      b0 = hn::ReorderWidenMulAccumulate(wide, some, hn::PromoteTo(words, hn::LoadU(bytes, b + i)), b0, b1);
    }
    sum_a = hn::GetLane(hn::SumOfLanes(wide, hn::Add(a0, a1)));
    sum_b = hn::GetLane(hn::SumOfLanes(wide, hn::Add(b0, b1)));
#endif
    for (; i < size; ++i) {
      sum_a += query[i] * a[i];
      sum_b += query[i] * b[i];
    }
    products[row] = sum_a;
    products[next] = sum_b;
  }
}

// One shuffle looks a half byte up for a whole vector of codes. The bytes that come out are added as words, two codes
// in each; the upper ones are also added on their own, which tells the two apart in the end.
void sum_tables_kernel(const std::uint8_t* block, std::size_t code_bytes, const std::uint8_t* tables,
                       std::uint16_t* sums) {
#if HWY_TARGET == HWY_SCALAR
  std::fill_n(sums, kCodesPerBlock, 0);
  for (std::size_t byte = 0; byte < code_bytes; ++byte, tables += 2 * kTableEntries) {
    for (std::size_t i = 0; i < kCodesPerBlock; ++i, ++block) {
      sums[i] += tables[*block % kTableEntries] + tables[kTableEntries + *block / kTableEntries];
    }
  }
#else
  const hn::CappedTag<std::uint8_t, kCodesPerBlock> bytes;
  const hn::RepartitionToWide<decltype(bytes)> words;
  const auto half = hn::Set(bytes, kTableEntries - 1);
  for (std::size_t first = 0; first < kCodesPerBlock; first += hn::Lanes(bytes)) {
    auto both = hn::Zero(words);
    auto upper = both;
    for (std::size_t byte = 0; byte < code_bytes; ++byte) {
      const std::uint8_t* table = tables + 2 * kTableEntries * byte;
      const auto codes = hn::LoadU(bytes, block + byte * kCodesPerBlock + first);
      const auto high = hn::And(hn::BitCast(bytes, hn::ShiftRight<4>(hn::BitCast(words, codes))), half);
      const auto found =
          hn::BitCast(words, hn::Add(hn::TableLookupBytes(hn::LoadDup128(bytes, table), hn::And(codes, half)),
                                     hn::TableLookupBytes(hn::LoadDup128(bytes, table + kTableEntries), high)));
      both = hn::Add(both, found);
      upper = hn::Add(upper, hn::ShiftRight<8>(found));
    }
    hn::StoreInterleaved2(hn::Sub(both, hn::ShiftLeft<8>(upper)), upper, words, sums + first);
  }
#endif
}

std::uint64_t reaching_kernel(const std::uint16_t* sums, const float* offsets, const float* factors, float step,
                              float bias, float least) {
  const hn::CappedTag<float, 16> reals;
  const hn::Rebind<std::int32_t, decltype(reals)> integers;
  const hn::Rebind<std::uint16_t, decltype(reals)> words;
  std::uint64_t below = 0;
  for (std::size_t i = 0; i < kCodesPerBlock; i += hn::Lanes(reals)) {
    const auto sum = hn::ConvertTo(reals, hn::PromoteTo(integers, hn::LoadU(words, sums + i)));
    const auto product = hn::Add(hn::Mul(sum, hn::Set(reals, step)), hn::Set(reals, bias));
    const auto bound = hn::Add(hn::LoadU(reals, offsets + i), hn::Mul(hn::LoadU(reals, factors + i), product));
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(reals, hn::Lt(bound, hn::Set(reals, least)), bits.data());
    below |= (bits[0] | std::uint64_t{bits[1]} << 8) << i;
  }
  return ~below;
}

// Every pass has the same shape, so that none needs shuffles of its own.
void hadamard_kernel(float* numbers, std::size_t size, const float* signs, float* scratch) {
  const hn::CappedTag<float, 16> reals;
  const auto scale = hn::Set(reals, 1 / std::sqrt(static_cast<float>(size)));
  for (std::size_t i = 0; i < size; i += hn::Lanes(reals)) {
    hn::StoreU(hn::Mul(hn::LoadU(reals, numbers + i), hn::Mul(hn::LoadU(reals, signs + i), scale)), reals, numbers + i);
  }
  float* from = numbers;
  float* to = scratch;
  for (std::size_t pass = 1; pass < size; pass *= 2, std::swap(from, to)) {
    for (std::size_t i = 0; i < size / 2; i += hn::Lanes(reals)) {
      const auto a = hn::LoadU(reals, from + i);
      const auto b = hn::LoadU(reals, from + size / 2 + i);
      hn::StoreInterleaved2(hn::Add(a, b), hn::Sub(a, b), reals, to + 2 * i);
    }
  }
  if (from != numbers) std::copy_n(from, size, numbers);
}

}  // namespace HWY_NAMESPACE
}  // namespace freshet::index
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace freshet::index {

HWY_EXPORT(dot_products_kernel);
HWY_EXPORT(sum_tables_kernel);
HWY_EXPORT(reaching_kernel);
HWY_EXPORT(hadamard_kernel);

void dot_products(std::span<const std::int16_t> query, std::span<const std::int8_t* const> rows,
                  std::int32_t* products) {
  HWY_DYNAMIC_DISPATCH(dot_products_kernel)(query.data(), query.size(), rows.data(), rows.size(), products);
}

void sum_tables(const std::uint8_t* block, std::size_t code_bytes, const std::uint8_t* tables, std::uint16_t* sums) {
  HWY_DYNAMIC_DISPATCH(sum_tables_kernel)(block, code_bytes, tables, sums);
}

std::uint64_t reaching(const std::uint16_t* sums, const float* offsets, const float* factors, float step, float bias,
                       float least) {
  return HWY_DYNAMIC_DISPATCH(reaching_kernel)(sums, offsets, factors, step, bias, least);
}

void hadamard(std::span<float> numbers, const float* signs, float* scratch) {
  HWY_DYNAMIC_DISPATCH(hadamard_kernel)(numbers.data(), numbers.size(), signs, scratch);
}

}  // namespace freshet::index
#endif
