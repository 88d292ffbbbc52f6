#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace freshet::index {

/// A value that copies share until one of them is edited. Copies may be made, read and dropped on any thread; `edit`
/// needs this very handle to itself. A `shared_ptr` would not do: its `use_count` orders no memory.
template <typename T>
class Shared {
 public:
  Shared() = default;
  // NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved
  explicit Shared(T value) : box_(new Box{std::move(value)}) {}
  Shared(const Shared& other) : box_(other.box_) {
    if (box_ != nullptr) {
      box_->owners.fetch_add(1, std::memory_order_relaxed);
    }
  }
  Shared(Shared&& other) noexcept : box_(std::exchange(other.box_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(box_, other.box_);
    return *this;
  }
  ~Shared() {
    if (box_ != nullptr && box_->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      delete box_;
    }
  }

  explicit operator bool() const { return box_ != nullptr; }
  const T& operator*() const { return box_->value; }
  const T* operator->() const { return &box_->value; }
  bool same_as(const Shared& other) const { return box_ == other.box_; }

  /// The value itself if nobody else holds it, else a copy that takes its place here. An empty handle gets a new one.
  T& edit() {
    if (box_ == nullptr) {
      *this = Shared(T{});
    } else if (box_->owners.load(std::memory_order_acquire) != 1) {
      *this = Shared(box_->value);
    }
    return box_->value;
  }

 private:
  struct Box {
    T value;
    std::atomic<std::uint32_t> owners = 1;
  };

  Box* box_ = nullptr;
};

}  // namespace freshet::index
