#pragma once

#include <atomic>
#include <memory>

namespace freshet::index {

/// A part of an immutable structure that is worked out when a reader first wants it, so that neither merges nor memory
/// pay for what no query uses. Thread-safe, without a lock: two readers may both make it, and one's work is dropped.
template <typename T>
class Lazy {
 public:
  Lazy() = default;
  /// A copy begins empty.
  Lazy(const Lazy& /*other*/) {}
  Lazy& operator=(const Lazy&) = delete;
  ~Lazy() { delete value_.load(std::memory_order_acquire); }

  /// Null until it is made.
  const T* peek() const { return value_.load(std::memory_order_acquire); }

  template <typename Make>
  const T& get(Make make) const {
    const T* known = peek();
    if (known != nullptr) {
      return *known;
    }
    std::unique_ptr<const T> made(new T(make()));
    return value_.compare_exchange_strong(known, made.get(), std::memory_order_acq_rel) ? *made.release() : *known;
  }

 private:
  mutable std::atomic<const T*> value_ = nullptr;
};

}  // namespace freshet::index
