#include "searchnode/index/storage/string_table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>

namespace freshet::index {
namespace {

/// The first of [from, to) at which `before` fails.
template <typename Before>
Ordinal first_ordinal_not(Ordinal from, Ordinal to, Before before) {
  while (from < to) {
    const Ordinal middle = from + (to - from) / 2;
    if (before(middle)) {
      from = middle + 1;
    } else {
      to = middle;
    }
  }
  return from;
}

/// The same in steps that double, for an answer that is likely near `from`.
template <typename Before>
Ordinal gallop(Ordinal from, Ordinal to, Before before) {
  Ordinal step = 1;
  for (; step <= to - from && before(from + step - 1); step *= 2) {
    from += step;
  }
  return first_ordinal_not(from, from + std::min(step - 1, to - from), before);
}

}  // namespace

void StringList::push_back(std::string_view string) {
  invariant(bytes_.size() + string.size() <= UINT32_MAX, "a segment's strings fit 32-bit offsets");
  if (size_ == 0) {
    stride_ = string.size();
  } else if (offsets_.empty() && string.size() != stride_) {
    for (std::uint32_t i = 0; i <= size_; ++i) {
      offsets_.push_back(i * stride_);
    }
  }
  bytes_.insert(bytes_.end(), string.begin(), string.end());
  if (!offsets_.empty()) {
    offsets_.push_back(bytes_.size());
  }
  ++size_;
}

void StringList::shrink_to_fit() {
  bytes_.shrink_to_fit();
  offsets_.shrink_to_fit();
}

Ordinal StringList::lower_bound(std::string_view string) const {
  return first_ordinal_not(0, size_, [&](Ordinal i) { return (*this)[i] < string; });
}

Ordinal StringList::lower_bound_from(Ordinal from, std::string_view string) const {
  return gallop(from, size_, [&](Ordinal i) { return (*this)[i] < string; });
}

Ordinal StringList::upper_bound(std::string_view string) const {
  return first_ordinal_not(0, size_, [&](Ordinal i) { return (*this)[i] <= string; });
}

std::pair<Ordinal, Ordinal> StringList::with_prefix(std::string_view prefix) const {
  const Ordinal first = lower_bound(prefix);
  return {first, gallop(first, size_, [&](Ordinal i) { return (*this)[i].starts_with(prefix); })};
}

void StringList::save(ArchiveWriter& out) const {
  out.value(size_);
  out.array(bytes_);
  out.array(offsets_);
}

void StringList::restore(ArchiveReader& in) {
  size_ = in.value<std::uint32_t>();
  in.array(bytes_);
  in.array(offsets_);
  stride_ = size_ == 0 ? 0 : bytes_.size() / size_;
  in.require(offsets_.empty() || (offsets_.size() == std::size_t{size_} + 1 && std::ranges::is_sorted(offsets_) &&
                                  offsets_.back() == bytes_.size()),
             "strings lie outside their list");
}

StringTable::StringTable(StringList distinct) : list_(std::move(distinct)) {
  list_.shrink_to_fit();
  rehash(std::bit_ceil(std::size_t{size()} * 3 / 2 + 2));
}

std::uint64_t StringTable::hash(std::string_view string) {
  return XXH3_64bits(string.data(), string.size());
}

Ordinal StringTable::find(std::string_view string, std::uint64_t hash) const {
  if (slots_.empty()) {
    return kNoOrdinal;
  }
  const std::uint32_t mask = slots_.size() - 1;
  const std::uint32_t tag = hash & ~mask;
  for (std::uint32_t at = (hash >> 32) & mask; slots_[at] != 0; at = (at + 1) & mask) {
    const Ordinal ordinal = (slots_[at] & mask) - 1;
    if ((slots_[at] & ~mask) == tag && list_[ordinal] == string) {
      return ordinal;
    }
  }
  return kNoOrdinal;
}

Ordinal StringTable::intern(std::string_view string) {
  const std::uint64_t string_hash = hash(string);
  if (const Ordinal known = find(string, string_hash); known != kNoOrdinal) {
    return known;
  }
  if (std::size_t{size()} * 3 / 2 + 2 > slots_.size()) {
    rehash(std::max<std::size_t>(32, slots_.size() * 2));
  }
  list_.push_back(string);
  place(size() - 1, string_hash);
  return size() - 1;
}

void StringTable::place(Ordinal ordinal, std::uint64_t hash) {
  const std::uint32_t mask = slots_.size() - 1;
  std::uint32_t at = (hash >> 32) & mask;
  while (slots_[at] != 0) {
    at = (at + 1) & mask;
  }
  slots_[at] = (hash & ~mask) | (ordinal + 1);
}

void StringTable::rehash(std::size_t capacity) {
  slots_.assign(capacity, 0);
  for (Ordinal i = 0; i < size(); ++i) {
    place(i, hash(list_[i]));
  }
}

StringTable StringTable::sorted(std::vector<Ordinal>& ranks) const {
  std::vector<std::pair<std::uint64_t, Ordinal>> heads(size());
  for (Ordinal i = 0; i < size(); ++i) {
    heads[i] = {head_of(list_[i]), i};
  }
  std::sort(heads.begin(), heads.end(), [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : list_[a.second] < list_[b.second];
  });
  StringList ordered;
  ordered.reserve(list_.byte_size());
  ranks.resize(size());
  for (const auto& [head, ordinal] : heads) {
    ranks[ordinal] = ordered.size();
    ordered.push_back(list_[ordinal]);
  }
  return StringTable(std::move(ordered));
}

void StringTable::restore(ArchiveReader& in) {
  StringList list;
  list.restore(in);
  *this = StringTable(std::move(list));
}

}  // namespace freshet::index
