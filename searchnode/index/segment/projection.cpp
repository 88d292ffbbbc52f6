#include "searchnode/index/segment/projection.h"

#include <algorithm>

#include "searchnode/index/segment/doc_values.h"
#include "searchnode/index/storage/kernels.h"

namespace freshet::index {
namespace {

constexpr std::size_t kMaxSketches = 4;
/// For an ordinal that does not fit, and for one that had moved when it was read: an older view may see another.
constexpr std::uint16_t kAnyOrdinal = UINT16_MAX;

}  // namespace

std::size_t Projection::sift(Docs order, std::size_t from, std::size_t to, const DocValues& values, NumberRange range,
                             DocId* out) const {
  const auto low = static_cast<std::uint16_t>(std::clamp<std::int64_t>(range.low, 0, kAnyOrdinal));
  const auto high = static_cast<std::uint16_t>(std::clamp<std::int64_t>(range.high, low, kAnyOrdinal));
  std::size_t count = 0;
  while (from < to) {
    const std::size_t first = from / kStretch * kStretch;
    const Stretch& codes = stretches_[from / kStretch].get([&] {
      Stretch made{};
      std::ranges::transform(
          order.subspan(first, std::min(kStretch, order.size() - first)), made.begin(), [&](DocId doc) {
            const bool moved = values.moved() != nullptr && values.moved()->contains(doc);
            return moved ? kAnyOrdinal : std::min<std::int64_t>(values.numbers()[doc].value_or(0), kAnyOrdinal);
          });
      return made;
    });
    const std::size_t end = std::min(to, first + kStretch);
    while ((from += find_code(std::span(codes).subspan(from - first, end - from), low, high)) < end) {
      out[count++] = order[from++];
    }
  }
  return count;
}

Projections& Projections::operator=(const Projections& other) {
  if (this != &other) {
    identity_ = std::make_shared<const char>();
    entries_.clear();
  }
  return *this;
}

std::shared_ptr<const Projection> Projections::of(const Projections& other, std::size_t documents) const {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [](const Entry& entry) { return entry.identity.expired(); });
  const auto known =
      std::ranges::find(entries_, other.identity_, [](const Entry& entry) { return entry.identity.lock(); });
  if (known != entries_.end()) {
    return known->projection;
  }
  if (entries_.size() == kMaxSketches) {
    return nullptr;
  }
  return entries_.emplace_back(Entry{other.identity_, std::make_shared<const Projection>(documents)}).projection;
}

}  // namespace freshet::index
