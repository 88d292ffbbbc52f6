#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace freshet::cluster {

/// Threads for work that would hold up an event loop, behind a short queue. Thread-safe.
class SearchPool {
 public:
  SearchPool(std::size_t threads, std::size_t queue_limit);
  ~SearchPool() { stop(); }

  /// False, and the task is dropped, if the queue is full.
  bool submit(std::function<void()> task);
  /// Tasks that run or wait.
  std::size_t backlog() const { return backlog_.load(std::memory_order_relaxed); }
  /// Waits for the tasks that run, and drops those that wait.
  void stop();

 private:
  void work(const std::stop_token& stop);

  const std::size_t queue_limit_;
  std::atomic<std::size_t> backlog_ = 0;
  std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::deque<std::function<void()>> queue_;
  std::vector<std::jthread> threads_;
};

}  // namespace freshet::cluster
