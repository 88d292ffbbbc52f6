#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "searchnode/api/access.h"

namespace freshet::api {

/// The keys that are in force. Thread-safe.
class Keyring {
 public:
  explicit Keyring(Access access) { replace(std::move(access)); }

  std::shared_ptr<const Access> current() const {
    const std::scoped_lock lock(mutex_);
    return access_;
  }
  void replace(Access access) {
    auto next = std::make_shared<const Access>(std::move(access));
    const std::scoped_lock lock(mutex_);
    access_.swap(next);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Access> access_;
};

}  // namespace freshet::api
