#pragma once

#include <memory>
#include <mutex>

#include "searchnode/index/storage/doc_id.h"
#include "searchnode/index/storage/lazy.h"

namespace freshet::index {

class DocValues;
struct NumberRange;

/// One field's ordinals, laid out in the value order of another. Browsing a category by end time then reads them in a
/// row, where it would miss the cache for each document. Only the stretches that queries reach are filled in.
/// Thread-safe.
///
/// Like the first field's own order, it is wrong about the documents that have `moved` in that field.
class Projection {
 public:
  explicit Projection(std::size_t documents) : stretches_(documents / kStretch + 1) {}

  /// Copies to `out` those of the documents at the places [from, to) of `order` whose ordinal in `values` may lie in
  /// `range`, and counts them.
  std::size_t sift(Docs order, std::size_t from, std::size_t to, const DocValues& values, NumberRange range,
                   DocId* out) const;

 private:
  static constexpr std::size_t kStretch = 2048;
  using Stretch = std::array<std::uint16_t, kStretch>;

  std::vector<Lazy<Stretch>> stretches_;
};

/// The projections that lie along one value order. Thread-safe.
class Projections {
 public:
  Projections() = default;
  /// A copy begins empty, and counts as another order's.
  Projections(const Projections& /*other*/) {}
  Projections& operator=(const Projections& other);

  /// Of the field whose own order has `other`. Null if too many fields have one already.
  std::shared_ptr<const Projection> of(const Projections& other, std::size_t documents) const;

 private:
  struct Entry {
    std::weak_ptr<const char> identity;
    std::shared_ptr<const Projection> projection;
  };

  std::shared_ptr<const char> identity_ = std::make_shared<const char>();
  mutable std::mutex mutex_;
  mutable std::vector<Entry> entries_;
};

}  // namespace freshet::index
