#include "searchnode/cluster/search_pool.h"

namespace freshet::cluster {

SearchPool::SearchPool(std::size_t threads, std::size_t queue_limit) : queue_limit_(queue_limit) {
  while (threads_.size() < threads) threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

bool SearchPool::submit(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  if (queue_.size() >= queue_limit_) return false;
  queue_.push_back(std::move(task));
  ++backlog_;
  submitted_.notify_one();
  return true;
}

void SearchPool::stop() {
  for (std::jthread& thread : threads_) thread.request_stop();
  threads_.clear();
  const std::scoped_lock lock(mutex_);
  queue_.clear();
}

void SearchPool::work(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    submitted_.wait(lock, stop, [this] { return !queue_.empty(); });
    if (stop.stop_requested()) return;
    const std::function<void()> task = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    task();
    --backlog_;
  }
}

}  // namespace freshet::cluster
