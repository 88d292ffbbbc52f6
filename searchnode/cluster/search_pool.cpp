#include "searchnode/cluster/search_pool.h"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

namespace freshet::cluster {
namespace {

constexpr auto kSlice = std::chrono::milliseconds(5);
/// While the pool is busy, more that is expensive is likely to come, and the loop gives each less.
constexpr auto kCrowdedSlice = std::chrono::milliseconds(2);
/// Less still just after other work has overrun its own, since a hundred such requests may have come at once.
constexpr auto kBurstSlice = std::chrono::microseconds(400);
constexpr auto kLightSlice = std::chrono::milliseconds(1);
/// Merging or copying more than this could hold up a loop between two looks at the clock.
constexpr std::size_t kBulkyBytes = 1 << 20;
/// Past the queue's limit, and up to so many times that, work may stay for as long as it is light.
constexpr std::size_t kLightQueues = 4;

}  // namespace

struct SearchPool::Job {
  Job(http::Loop& own_loop, std::shared_ptr<execute::Budget> own_budget, execute::Work::Body body, Done then)
      : loop(own_loop), done(std::move(then)), budget(std::move(own_budget)), work(budget, std::move(body)) {}

  /// Grows by one whenever the time that the job has had grows fourfold. Jobs of one level run in the order of their
  /// coming, so that under overload some finish, instead of all running out of time together.
  unsigned level() const { return (std::bit_width(slices) + 1) / 2; }
  bool is_light() const { return level() <= 1 && budget->bytes() <= kBulkyBytes; }

  http::Loop& loop;
  Done done;
  std::shared_ptr<execute::Budget> budget;
  execute::Work work;
  TimePoint came_at{};
  unsigned slices = 0;
  bool is_surplus = false;  ///< it came while the queue was full
};

SearchPool::SearchPool(std::size_t threads, std::size_t queue_limit) : queue_limit_(queue_limit) {
  while (threads_.size() < threads) threads_.emplace_back(std::bind_front(&SearchPool::serve, this, Lane::any));
  threads_.emplace_back(std::bind_front(&SearchPool::serve, this, Lane::light));
}

void SearchPool::run(http::Loop& loop, std::shared_ptr<execute::Budget> budget, execute::Work::Body body, Done done) {
  const bool bulky = budget->bytes() > kBulkyBytes;
  auto job = std::make_shared<Job>(loop, std::move(budget), std::move(body), std::move(done));
  if (!bulky && job->work.run(first_slice())) {
    return job->done(std::move(job->work.failure()));
  }
  if (!bulky) overrun_at_.store(Clock::now(), std::memory_order_relaxed);
  // A request that has come as far as to hold much memory is better finished than refused.
  job->is_surplus = !bulky && backlog() >= queue_limit_;
  if (job->is_surplus && backlog() >= kLightQueues * queue_limit_) return refuse(std::move(job));
  ++backlog_;
  job->came_at = Clock::now();
  enqueue(std::move(job));
}

void SearchPool::refuse(std::shared_ptr<Job> job) {
  const Done refused = std::move(job->done);
  job.reset();
  refused(Failure{Failure::Kind::overloaded, "overloaded: too many expensive searches are waiting"});
}

Duration SearchPool::first_slice() const {
  constexpr std::size_t kBurst = 4;
  if (backlog() == 0) return kSlice;
  const bool in_burst = backlog() >= kBurst && Clock::now() - overrun_at_.load(std::memory_order_relaxed) < kSlice;
  return in_burst ? kBurstSlice : kCrowdedSlice;
}

void SearchPool::stop() {
  for (std::jthread& thread : threads_) thread.request_stop();
  threads_.clear();
  const std::scoped_lock lock(mutex_);
  queue_.clear();
}

void SearchPool::enqueue(std::shared_ptr<Job> job) {
  const std::scoped_lock lock(mutex_);
  if (job->is_light()) light_submitted_.notify_one();
  queue_.push_back(std::move(job));
  submitted_.notify_one();
}

SearchPool::Queue::iterator SearchPool::most_deserving(Lane lane) {
  if (lane == Lane::light) return std::ranges::find_if(queue_, &Job::is_light);
  return std::ranges::min_element(queue_, {}, [now = Clock::now()](const std::shared_ptr<Job>& job) {
    return std::tuple(!job->work.is_doomed(now), job->level(), job->came_at);
  });
}

void SearchPool::serve(Lane lane, const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    Queue::iterator next;
    (lane == Lane::light ? light_submitted_ : submitted_).wait(lock, stop, [&] {
      next = most_deserving(lane);
      return next != queue_.end();
    });
    if (stop.stop_requested()) return;
    std::shared_ptr<Job> job = std::move(*next);
    queue_.erase(next);
    lock.unlock();
    const Duration slice = lane == Lane::light || job->is_surplus ? kLightSlice : kSlice;
    ++job->slices;
    const bool ended = job->work.run(slice);
    if (!ended && (!job->is_surplus || job->is_light())) {
      enqueue(std::move(job));
      continue;
    }
    --backlog_;
    http::Loop& loop = job->loop;
    loop.post([ended, job = std::move(job)]() mutable {
      ended ? job->done(std::move(job->work.failure())) : refuse(std::move(job));
    });
  }
}

}  // namespace freshet::cluster
