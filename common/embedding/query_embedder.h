#pragma once

#include <condition_variable>
#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "common/embedding/embeddings_client.h"

namespace freshet {

/// Embeds what searches ask for, on threads of its own, and remembers the latest. Equal texts share a request, and
/// others that wait share a batch. A request that outlasts its searches goes on for the cache. After three failures in
/// a row, only one search a second waits for the server. Thread-safe.
class QueryEmbedder {
 public:
  struct Result {
    std::shared_ptr<const Embedding> vector;
    std::string problem;  ///< if there is no vector: why, in words that any client may see
  };
  using Done = std::function<void(Result)>;

  /// Throws `UsageError` for a wrong `url` or `api_key`.
  explicit QueryEmbedder(EmbedderConfig config);
  ~QueryEmbedder();

  const EmbedderConfig& config() const { return config_; }

  /// Embeds `query_prefix` and the text. Calls `done` once: before it returns, or on another thread within
  /// `query_timeout`. `done` must neither block nor throw.
  void embed(std::string text, std::size_t dimensions, Done done);

 private:
  using Query = std::pair<std::size_t, std::string>;  ///< dimensions and text
  using Cached = std::pair<Query, std::shared_ptr<const Embedding>>;

  /// `done` is empty once it has been called.
  struct Waiter {
    TimePoint deadline;
    Done done;
  };
  using Waiters = std::vector<std::shared_ptr<Waiter>>;

  void send_batches(const std::stop_token& stop, EmbeddingsClient& client);
  void expire_waiters(const std::stop_token& stop);
  void finish(const Query& query, const Result& result);

  // These need the lock.
  std::vector<Query> take_batch();
  void remember(const Query& query, std::shared_ptr<const Embedding> vector);
  void note_failure(std::string problem, std::chrono::seconds retry_after = {});

  const EmbedderConfig config_;

  std::mutex mutex_;         ///< guards all up to the threads
  std::list<Cached> cache_;  ///< the most recently used first
  std::map<Query, std::list<Cached>::iterator> cached_;
  std::size_t cache_bytes_ = 0;
  std::map<Query, Waiters> pending_;  ///< queued, or in a request
  std::deque<Query> queue_;
  std::deque<std::shared_ptr<Waiter>> by_deadline_;
  int failures_ = 0;  ///< in a row
  std::string problem_;
  TimePoint retry_at_;
  TimePoint quiet_until_;  ///< for the log
  std::condition_variable_any query_queued_;
  std::condition_variable_any waiter_added_;

  std::vector<std::jthread> threads_;
};

}  // namespace freshet
