#include "searchnode/index/vectors/list_reader.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "searchnode/index/vectors/rotation.h"

namespace freshet::index {

SignTables::SignTables(std::span<const float> point) {
  Rotation rotation(point.size());
  const std::span<const float> turned = rotation.turn(point);
  const std::size_t tables = turned.size() / 4;
  float widest = 0;
  for (std::size_t table = 0; table < tables; ++table) {
    float reach = 0;
    for (const float number : turned.subspan(4 * table, 4)) reach += std::abs(number);
    widest = std::max(widest, 2 * reach);
    bias_ -= reach;
  }
  entries_.resize(tables * kTableEntries);
  step_ = widest / static_cast<float>(std::min<std::size_t>(INT8_MAX, UINT16_MAX / tables));
  if (!std::isnormal(step_)) return;
  const float steps_per_unit = 1 / step_;
  std::array<float, kTableEntries> sums;
  for (std::size_t table = 0; table < tables; ++table) {
    const float* four = &turned[4 * table];
    // Above the least that the four can give, which is in the bias.
    sums[0] = 0;
    for (int bit = 0; bit < 4; ++bit) sums[0] += std::abs(four[bit]) - four[bit];
    for (int bit = 0; bit < 4; ++bit) {
      for (int lower = 0; lower < 1 << bit; ++lower) sums[lower + (1 << bit)] = sums[lower] + 2 * four[bit];
    }
    std::ranges::transform(sums, &entries_[table * kTableEntries],
                           [&](float sum) { return static_cast<std::uint8_t>(sum * steps_per_unit + 0.499F); });
  }
}

ListReader::ListReader(const VectorLists& lists, Metric metric, const VectorScorer& scorer, const SignTables& tables,
                       float deviations)
    : lists_(lists), scorer_(scorer), tables_(tables), deviations_(deviations) {
  lists.centroids().measure(scorer.point(), closeness_);
  unread_.reserve(closeness_.size());
  for (std::uint32_t list = 0; list < closeness_.size(); ++list) {
    const double squares = lists.centroids().squared_length(list);
    const double base = closeness_[list] + (metric == Metric::l2 ? 0 : (scorer.squared_length() + squares) / 2);
    // The centroid of a wide cluster is short, though its vectors are not.
    const double rank = metric == Metric::cosine && squares > 0 ? base / std::sqrt(squares) : base;
    unread_.push_back({static_cast<float>(rank), static_cast<float>(base), list});
  }
  std::ranges::make_heap(unread_, {}, &Ranked::rank);
}

bool ListReader::next_list() {
  if (unread_.empty()) return false;
  std::ranges::pop_heap(unread_, {}, &Ranked::rank);
  current_ = unread_.back();
  unread_.pop_back();
  entry_ = lists_.first_entry(current_.list);
  end_ = lists_.first_entry(current_.list + 1);
  // The second term is for the rounding of the tables.
  const double deviation =
      0.6 * std::sqrt(std::max(0.0, -2 * closeness_[current_.list])) + 0.02 * std::sqrt(scorer_.squared_length());
  bias_ = tables_.bias() + static_cast<float>(deviations_ * deviation);
  return true;
}

void ListReader::prefetch_next() const {
  constexpr std::size_t kLineBytes = 64;
  asm volatile("");  // GCC drops the calls of a function that only prefetches.
  if (ends_list() && unread_.empty()) return;
  const std::uint32_t list = ends_list() ? unread_.front().list : current_.list;
  const VectorEntry entry = ends_list() ? lists_.first_entry(list) : entry_ + kCodesPerBlock;
  if (entry == lists_.first_entry(list + 1)) return;
  const VectorLists::Block block = lists_.block(list, (entry - lists_.first_entry(list)) / kCodesPerBlock);
  for (std::size_t byte = 0; byte < tables_.code_bytes() * kCodesPerBlock; byte += kLineBytes) {
    __builtin_prefetch(block.codes + byte);
  }
  for (std::size_t i = 0; i < kCodesPerBlock; i += kLineBytes / sizeof(float)) {
    __builtin_prefetch(block.offsets + i);
    __builtin_prefetch(block.factors + i);
  }
}

std::size_t ListReader::next_block() {
  for (entry_ += kCodesPerBlock; entry_ >= end_;) {
    if (!next_list()) return 0;
  }
  prefetch_next();
  return std::min<std::size_t>(kCodesPerBlock, end_ - entry_);
}

void ListReader::pick(double least, std::vector<VectorEntry>& out) const {
  constexpr double kFar = std::numeric_limits<float>::max();
  const VectorLists::Block block =
      lists_.block(current_.list, (entry_ - lists_.first_entry(current_.list)) / kCodesPerBlock);
  std::array<std::uint16_t, kCodesPerBlock> sums;
  sum_tables(block.codes, tables_.code_bytes(), tables_.entries(), sums.data());
  std::uint64_t picked = reaching(sums.data(), block.offsets, block.factors, tables_.step(), bias_,
                                  static_cast<float>(std::clamp(least - current_.base, -kFar, kFar)));
  for (; picked != 0 && entry_ + std::countr_zero(picked) < end_; picked &= picked - 1) {
    out.push_back(entry_ + std::countr_zero(picked));
  }
}

}  // namespace freshet::index
