#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <mutex>
#include <vector>

#include "common/runtime/time.h"

namespace freshet::execute {

struct CapacityLimits {
  std::size_t answer_bytes = std::size_t{256} << 20;  ///< for one request
  std::size_t memory_bytes = std::size_t{512} << 20;  ///< for all
  std::size_t waiting = 4096;                         ///< requests that wait for updates

  bool operator==(const CapacityLimits&) const = default;
};

/// What all of a node's requests share. Thread-safe.
struct Capacity {
  using Limits = CapacityLimits;

  /// The same, for while they are in use.
  struct SharedLimits {
    SharedLimits(const Limits& limits) { set(limits); }

    void set(const Limits& limits) {
      answer_bytes = limits.answer_bytes;
      memory_bytes = limits.memory_bytes;
      waiting = limits.waiting;
    }
    operator Limits() const { return {answer_bytes, memory_bytes, waiting}; }

    std::atomic<std::size_t> answer_bytes;
    std::atomic<std::size_t> memory_bytes;
    std::atomic<std::size_t> waiting;
  };

  SharedLimits limits = Limits{};
  std::atomic<std::size_t> memory_bytes = 0;
  std::atomic<std::size_t> waiting = 0;
};

/// The time and the memory that one request may use on this node, from its first round until its answer is sent. What
/// it has taken returns to the capacity when the last of its owners lets go.
class Budget {
 public:
  explicit Budget(Capacity& capacity) : capacity_(capacity) {}
  ~Budget();

  Capacity& capacity() const { return capacity_; }
  TimePoint deadline() const { return deadline_; }
  /// Before any work begins.
  void set_deadline(TimePoint deadline) { deadline_ = deadline; }

  // These are thread-safe.

  /// Throws `QueryError` if the request, or the node, would then hold too much.
  void take(std::size_t bytes);
  void give_back(std::size_t bytes);
  /// For the finished answer, once all else is freed. Throws as `take` does.
  void keep_only(std::size_t bytes);
  std::size_t bytes() const { return bytes_.load(std::memory_order_relaxed); }
  bool is_cancelled() const { return cancelled_.load(std::memory_order_relaxed); }

  // These are for the request's loop.

  /// Nobody wants the answer any more.
  void cancel();
  void on_cancel(std::function<void()> callback) { on_cancel_.push_back(std::move(callback)); }
  /// Until when it may wait for updates beyond `Limits::waiting`. The first call starts that time.
  TimePoint grace(Duration length) { return grace_ = std::min(grace_, Clock::now() + length); }

 private:
  /// With `mutex_` held.
  void resize(std::size_t bytes);

  Capacity& capacity_;
  TimePoint deadline_ = TimePoint::max();
  TimePoint grace_ = TimePoint::max();
  std::mutex mutex_;
  std::atomic<std::size_t> bytes_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::vector<std::function<void()>> on_cancel_;
};

}  // namespace freshet::execute
