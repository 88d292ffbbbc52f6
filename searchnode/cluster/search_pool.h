#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "common/http/loop.h"
#include "searchnode/execute/work.h"

namespace freshet::cluster {

/// Runs the work of requests so that none holds up another. Work begins on its event loop, and what is not done within
/// a slice goes on, from where it stood, on the pool's threads. There, what has had the least time runs first. One
/// further thread takes only light work, since encoding a large answer for another node does not pause. Thread-safe.
class SearchPool {
 public:
  /// Takes what the body threw, if it did.
  using Done = std::function<void(std::optional<Failure>)>;

  SearchPool(std::size_t threads, std::size_t queue_limit);
  ~SearchPool() { stop(); }

  /// Call it on `loop`. `done` is called there once, for quick work before this returns, and both functions are
  /// destroyed there.
  void run(http::Loop& loop, std::shared_ptr<execute::Budget> budget, execute::Work::Body body, Done done);
  /// Work that runs on the pool's threads or waits for them.
  std::size_t backlog() const { return backlog_.load(std::memory_order_relaxed); }
  /// Waits for the slices that run, and drops all work. Stop the loops first.
  void stop();

 private:
  struct Job;
  using Queue = std::list<std::shared_ptr<Job>>;

  enum class Lane { any, light };

  /// On the job's loop.
  static void refuse(std::shared_ptr<Job> job);
  Duration first_slice() const;
  void enqueue(std::shared_ptr<Job> job);
  /// With `mutex_` held. The queue's end if it has none for the lane.
  Queue::iterator most_deserving(Lane lane);
  void serve(Lane lane, const std::stop_token& stop);

  const std::size_t queue_limit_;
  std::atomic<std::size_t> backlog_ = 0;
  std::atomic<TimePoint> overrun_at_{};  ///< when work last did not end within its first slice
  std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::condition_variable_any light_submitted_;
  Queue queue_;
  std::vector<std::jthread> threads_;
};

}  // namespace freshet::cluster
