#pragma once

#include <mutex>
#include <thread>
#include <vector>

#include "common/embedding/embeddings_client.h"
#include "worker/events/consumer_metrics.h"
#include "worker/runtime/context.h"

namespace freshet::embedding {

/// Works off an embedder's queue on `concurrency` threads, each with its own connection, until the context stops it.
/// Only a text that fails alone, while the server takes another, is charged an attempt: an outage kills no event.
class EmbeddingConsumer {
 public:
  /// Throws `UsageError` for wrong settings.
  EmbeddingConsumer(EmbedderConfig embedder, const worker::Context& context);

 private:
  class Batch;

  void serve(pg::Connection& primary, EmbeddingsClient& client);
  std::vector<events::Event> await_events(events::Queue& queue);
  void embed(Batch& batch, EmbeddingsClient& client);
  /// Why the server takes no text at all, if that is so.
  std::optional<EmbeddingError> probe(Batch& batch, EmbeddingsClient& client, std::size_t dimensions) const;
  void pause(const EmbeddingError& error);
  bool is_paused();
  void note_success();
  void shrink_to(std::size_t texts);

  const EmbedderConfig embedder_;
  const events::ConsumerConfig config_;
  const worker::Context context_;
  events::ConsumerMetrics metrics_;
  prometheus::Counter& embedded_;

  std::mutex polling_;  ///< lets one idle thread poll for all, and guards the next one
  TimePoint last_event_ = Clock::now();

  std::mutex mutex_;  ///< guards the next four
  int batch_size_;
  int outages_ = 0;  ///< in a row
  TimePoint paused_until_;
  worker::FailureLog outage_log_;

  std::vector<std::jthread> threads_;
};

}  // namespace freshet::embedding
