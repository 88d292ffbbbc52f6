#include "searchnode/execute/collect/tallies.h"

#include <algorithm>
#include <bit>

#include "searchnode/index/storage/radix_sort.h"

namespace freshet::execute {

Tallies Tallies::of_codes(std::vector<ValueCode> codes) {
  constexpr std::size_t kWorthRadixSort = 256;
  if (codes.size() < kWorthRadixSort) {
    std::ranges::sort(codes);
  } else {
    index::radix_sort(codes, std::bit_width(std::ranges::max(codes)), std::identity{});
  }
  Tallies tallies;
  tallies.all_.reserve(codes.size());
  for (const ValueCode code : codes) {
    if (tallies.all_.empty() || tallies.all_.back().code != code) {
      tallies.all_.push_back({code});
    }
    ++tallies.all_.back().count;
  }
  return tallies;
}

Tallies Tallies::of_counts(std::span<const std::uint32_t> counts) {
  Tallies tallies;
  tallies.all_.resize(counts.size() - std::ranges::count(counts, 0) + 1);
  std::size_t kept = 0;
  for (ValueCode code = 0; code < counts.size(); ++code) {
    tallies.all_[kept] = {code, counts[code]};
    kept += counts[code] != 0 ? 1 : 0;
  }
  tallies.all_.pop_back();
  return tallies;
}

Tallies Tallies::patched(const Tallies& removed, const Tallies& added) const {
  Tallies result;
  result.all_.reserve(all_.size() + added.all_.size());
  auto next = all_.begin();
  auto less = removed.all_.begin();
  auto more = added.all_.begin();
  while (less != removed.all_.end() || more != added.all_.end()) {
    Tally tally{std::min(less != removed.all_.end() ? less->code : UINT32_MAX,
                         more != added.all_.end() ? more->code : UINT32_MAX)};
    const auto reached = std::ranges::lower_bound(next, all_.end(), tally.code, {}, &Tally::code);
    result.all_.insert(result.all_.end(), next, reached);
    next = reached;
    tally.count += next != all_.end() && next->code == tally.code ? (next++)->count : 0;
    tally.count += more != added.all_.end() && more->code == tally.code ? (more++)->count : 0;
    tally.count -= less != removed.all_.end() && less->code == tally.code ? (less++)->count : 0;
    if (tally.count != 0) {
      result.all_.push_back(tally);
    }
  }
  result.all_.insert(result.all_.end(), next, all_.end());
  return result;
}

std::uint32_t Tallies::count_of(ValueCode code) const {
  const auto found = std::ranges::lower_bound(all_, code, {}, &Tally::code);
  return found != all_.end() && found->code == code ? found->count : 0;
}

std::vector<Tally> Tallies::fullest(std::size_t count, const index::Dictionary* dictionary) const {
  count = std::min(count, all_.size());
  if (count <= ranked_.size()) {
    return {ranked_.begin(), ranked_.begin() + count};
  }
  const ValueCode first_added = dictionary != nullptr ? dictionary->sorted().size() : UINT32_MAX;
  std::vector<Tally> first(count);
  std::partial_sort_copy(all_.begin(), all_.end(), first.begin(), first.end(), [=](Tally a, Tally b) {
    if (a.count != b.count) {
      return a.count > b.count;
    }
    return std::max(a.code, b.code) < first_added ? a.code < b.code : (*dictionary)[a.code] < (*dictionary)[b.code];
  });
  return first;
}

void Tallies::rank(const index::Dictionary* dictionary) {
  constexpr std::size_t kRanked = 512;
  ranked_ = fullest(kRanked, dictionary);
}

std::vector<ValueCode>& TallyCounter::codes() {
  if (!counts_.empty()) {
    for (const ValueCode code : codes_) {
      ++counts_[code];
    }
    codes_.clear();
  }
  return codes_;
}

Tallies TallyCounter::finish() && {
  std::vector<ValueCode>& rest = codes();
  return counts_.empty() ? Tallies::of_codes(std::move(rest)) : Tallies::of_counts(counts_);
}

}  // namespace freshet::execute
