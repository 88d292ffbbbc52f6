#pragma once

#include <span>

#include "common/schema/watermark.h"

namespace freshet::capture {

/// The transactions whose outbox rows were polled, among the latest 16,384 ids. Not thread-safe.
class RecentWriters {
 public:
  void add(Xid xid);
  /// Those from about `oldest` on, without the `excepted`.
  XidBitmap since(Xid oldest, std::span<const Xid> excepted) const;

 private:
  XidBitmap writers_;
};

}  // namespace freshet::capture
