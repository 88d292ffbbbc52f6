#include "common/embedding/query_embedder.h"

#include <algorithm>
#include <utility>

#include "common/runtime/log.h"

namespace freshet {
namespace {

using namespace std::chrono_literals;

constexpr int kQueryThreads = 4;
constexpr std::size_t kQueryCacheBytes = 32 << 20;
constexpr std::size_t kMaxQueuedQueries = 4096;
constexpr int kFailuresUntilDown = 3;
constexpr Duration kProbeInterval = 1s;
/// A request may take this many `query_timeout`s, so that a first connection or a cold model can complete.
constexpr int kRequestTimeouts = 10;

/// The text stands in the list and in the map.
std::size_t cached_bytes(std::size_t dimensions, const std::string& text) {
  constexpr std::size_t kNodeBytes = 256;
  return kNodeBytes + dimensions * sizeof(float) + 2 * text.size();
}

std::string public_problem(EmbeddingError::Kind kind) {
  if (kind == EmbeddingError::Kind::refused) return "the embedder refused the query";
  return kind == EmbeddingError::Kind::rate_limited ? "the embedder is rate-limited" : "the embedder has failed";
}

}  // namespace

QueryEmbedder::QueryEmbedder(EmbedderConfig config) : config_(std::move(config)) {
  for (int i = 0; i < kQueryThreads; ++i) {
    threads_.emplace_back([this, client = EmbeddingsClient(config_)](const std::stop_token& stop) mutable {
      send_batches(stop, client);
    });
  }
  threads_.emplace_back([this](const std::stop_token& stop) { expire_waiters(stop); });
}

QueryEmbedder::~QueryEmbedder() {
  for (std::jthread& thread : threads_) thread.request_stop();
  threads_.clear();
  for (const std::shared_ptr<Waiter>& waiter : by_deadline_) {
    if (waiter->done) waiter->done({nullptr, "this node is stopping"});
  }
}

void QueryEmbedder::embed(std::string text, std::size_t dimensions, Done done) {
  const Query query(dimensions, std::move(text.insert(0, config_.query_prefix)));
  std::unique_lock lock(mutex_);
  const TimePoint now = Clock::now();
  Result result;
  if (const auto known = cached_.find(query); known != cached_.end()) {
    cache_.splice(cache_.begin(), cache_, known->second);
    result.vector = known->second->second;
  } else if (failures_ >= kFailuresUntilDown && now < retry_at_) {
    result.problem = problem_;
  } else if (queue_.size() >= kMaxQueuedQueries) {
    result.problem = "too many queries wait for the embedder";
  } else {
    if (failures_ >= kFailuresUntilDown) retry_at_ = now + kProbeInterval;
    by_deadline_.push_back(std::make_shared<Waiter>(Waiter{now + config_.query_timeout, std::move(done)}));
    waiter_added_.notify_one();
    const auto [pending, is_new] = pending_.try_emplace(query);
    pending->second.push_back(by_deadline_.back());
    if (is_new) queue_.push_back(query);
    query_queued_.notify_one();
    return;
  }
  lock.unlock();
  done(std::move(result));
}

void QueryEmbedder::send_batches(const std::stop_token& stop, EmbeddingsClient& client) {
  const auto heartbeat = [&] {
    if (stop.stop_requested()) throw EmbeddingError("stopping");
  };
  const Duration timeout =
      std::max(config_.query_timeout, std::min(config_.timeout, kRequestTimeouts * config_.query_timeout));
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    query_queued_.wait(lock, stop, [this] { return !queue_.empty(); });
    const std::vector<Query> batch = take_batch();
    lock.unlock();
    if (batch.empty()) continue;
    std::vector<std::string> texts;
    std::ranges::transform(batch, std::back_inserter(texts), &Query::second);
    try {
      std::vector<Embedding> vectors = client.embed(texts, batch.front().first, timeout, heartbeat);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        finish(batch[i], {std::make_shared<const Embedding>(std::move(vectors[i])), ""});
      }
    } catch (const EmbeddingError& error) {
      if (stop.stop_requested()) return;
      lock.lock();
      if (error.kind() != EmbeddingError::Kind::refused)
        note_failure(public_problem(error.kind()), error.retry_after());
      if (Clock::now() >= quiet_until_) {
        quiet_until_ = Clock::now() + 1min;
        log::warn("embedder {}: {}; searching by words alone", config_.name, error.what());
      }
      lock.unlock();
      for (const Query& query : batch) finish(query, {nullptr, public_problem(error.kind())});
    }
  }
}

/// Drops the queries for which nobody waits any more.
std::vector<QueryEmbedder::Query> QueryEmbedder::take_batch() {
  std::vector<Query> batch;
  while (!queue_.empty() && std::ssize(batch) < config_.batch &&
         (batch.empty() || batch.front().first == queue_.front().first)) {
    const auto pending = pending_.find(queue_.front());
    if (pending->second.back()->done) {
      batch.push_back(std::move(queue_.front()));
    } else {
      pending_.erase(pending);
    }
    queue_.pop_front();
  }
  return batch;
}

void QueryEmbedder::finish(const Query& query, const Result& result) {
  std::vector<Done> callbacks;
  {
    const std::lock_guard lock(mutex_);
    const auto pending = pending_.extract(query);
    for (const std::shared_ptr<Waiter>& waiter : pending.mapped()) {
      if (waiter->done) callbacks.push_back(std::exchange(waiter->done, nullptr));
    }
    if (result.vector) remember(query, result.vector);
    // A late answer does not show that waiting is worth it.
    if (result.vector && !callbacks.empty()) failures_ = 0;
  }
  for (const Done& done : callbacks) done(result);
}

void QueryEmbedder::expire_waiters(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (waiter_added_.wait(lock, stop, [this] { return !by_deadline_.empty(); })) {
    const std::shared_ptr<Waiter> waiter = by_deadline_.front();
    waiter_added_.wait_until(lock, stop, waiter->deadline, [&] { return !waiter->done; });
    if (stop.stop_requested()) return;
    by_deadline_.pop_front();
    if (!waiter->done) continue;
    const std::string problem = fmt::format("the embedder did not answer within {} ms", config_.query_timeout.count());
    note_failure(problem);
    Done done = std::exchange(waiter->done, nullptr);
    lock.unlock();
    std::exchange(done, nullptr)({nullptr, problem});
    lock.lock();
  }
}

void QueryEmbedder::remember(const Query& query, std::shared_ptr<const Embedding> vector) {
  cached_[query] = cache_.emplace(cache_.begin(), query, std::move(vector));
  cache_bytes_ += cached_bytes(query.first, query.second);
  while (cache_bytes_ > kQueryCacheBytes) {
    const Query& oldest = cache_.back().first;
    cache_bytes_ -= cached_bytes(oldest.first, oldest.second);
    cached_.erase(oldest);
    cache_.pop_back();
  }
}

void QueryEmbedder::note_failure(std::string problem, std::chrono::seconds retry_after) {
  failures_ = retry_after > 0s ? kFailuresUntilDown : std::min(failures_ + 1, kFailuresUntilDown);
  retry_at_ = std::max(retry_at_, Clock::now() + std::max<Duration>(kProbeInterval, retry_after));
  problem_ = std::move(problem);
}

}  // namespace freshet
