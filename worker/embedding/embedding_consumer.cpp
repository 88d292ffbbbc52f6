#include "worker/embedding/embedding_consumer.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/pg/sql_text.h"
#include "common/runtime/stop.h"
#include "worker/embedding/embedding_schema.h"
#include "worker/embedding/requests.sql.h"
#include "worker/runtime/report.h"

namespace freshet::embedding {
namespace {

using namespace std::chrono_literals;

/// However long an outage has lasted, its end is noticed within this time.
constexpr Duration kLongestPause = 10s;

struct Interrupted : std::exception {};

struct Request {
  events::Event event;
  std::string model;
  std::size_t dimensions = 0;
  std::string text;  ///< empty if its vector is stored already
};

}  // namespace

/// Events in hand, whose leases it keeps until they are settled.
class EmbeddingConsumer::Batch {
 public:
  Batch(EmbeddingConsumer& consumer, pg::Connection& primary, events::Queue& queue, std::vector<events::Event> events)
      : consumer_(consumer), primary_(primary), queue_(queue) {
    pg::ArrayText ids;
    for (const events::Event& event : events) ids.add(event.id);
    for (const pg::Row row :
         primary.exec_prepared(embedded::worker_embedding_requests_sql, {ids.str()}, pg::Format::binary)) {
      held_.push_back(
          {std::move(events[held_.size()]), row.text(0), static_cast<std::size_t>(row.integer(1)), row.text(2)});
    }
  }

  /// Moves the requests that can go to the server together to the front, and gives them. One that has failed before
  /// goes alone, lest it spoil another batch.
  std::span<const Request> next_group() {
    if (held_.empty()) return {};
    const Request first = held_.front();
    const auto rest = std::ranges::partition(held_, [&](const Request& other) {
      if (first.text.empty() || other.text.empty()) return first.text == other.text;
      const bool may_share = (first.event.attempt == 1 && other.event.attempt == 1) || first.text == other.text;
      return may_share && first.model == other.model && first.dimensions == other.dimensions;
    });
    group_ = rest.begin() - held_.begin();
    return std::span(held_).first(group_);
  }

  /// Ends the group, with the vector for each of the sorted `texts`.
  void store(const std::vector<std::string>& texts, const std::vector<Embedding>& vectors) {
    pg::ArrayText receipts;
    pg::ArrayText ids;
    pg::ArrayText arrays;
    for (const Request& request : std::span(held_).first(group_)) {
      receipts.add(request.event.receipt);
      ids.add(request.event.id);
      const auto place = std::ranges::lower_bound(texts, request.text) - texts.begin();
      texts.empty() ? arrays.add_null() : arrays.add(fmt::format("{{{}}}", fmt::join(vectors[place], ",")));
    }
    primary_.exec_prepared("select freshet.store_embeddings($1, $2, $3)", {receipts.str(), ids.str(), arrays.str()});
    end_group(true);
  }

  /// Charges each of the group an attempt.
  void fail(std::string_view error) {
    for (const Request& request : std::span(held_).first(group_)) queue_.fail(request.event, error);
    end_group(false);
  }

  /// Gives all back uncounted.
  void release() {
    queue_.release(events());
    held_.clear();
  }

  void heartbeat() {
    if (consumer_.context_.interrupt.stop_requested()) throw Interrupted();
    if (Clock::now() - leased_at_ < consumer_.config_.lease / 3) return;
    leased_at_ = Clock::now();
    queue_.renew(events());
  }

 private:
  std::vector<events::Event> events() const {
    std::vector<events::Event> all;
    std::ranges::transform(held_, std::back_inserter(all), &Request::event);
    return all;
  }

  void end_group(bool succeeded) {
    for (const Request& request : std::span(held_).first(group_)) consumer_.metrics_.record(request.event, succeeded);
    held_.erase(held_.begin(), held_.begin() + group_);
  }

  EmbeddingConsumer& consumer_;
  pg::Connection& primary_;
  events::Queue& queue_;
  TimePoint leased_at_ = Clock::now();
  std::vector<Request> held_;
  std::ptrdiff_t group_ = 0;
};

EmbeddingConsumer::EmbeddingConsumer(EmbedderConfig embedder, const worker::Context& context)
    : embedder_(std::move(embedder)),
      config_(events::consumer_of(embedder_)),
      context_(context),
      metrics_(context.metrics, config_.name),
      embedded_(context.metrics.counter("freshet_embedded_texts_total", "Texts that an embedder has given vectors for.",
                                        {{"embedder", embedder_.name}})),
      batch_size_(embedder_.batch),
      outage_log_("embedder " + embedder_.name) {
  for (int i = 0; i < config_.concurrency; ++i) {
    threads_.emplace_back([this, client = EmbeddingsClient(embedder_)]() mutable {
      worker::keep_connected(context_, "consumer " + config_.name,
                             [&](pg::Connection& primary) { serve(primary, client); });
    });
  }
}

void EmbeddingConsumer::serve(pg::Connection& primary, EmbeddingsClient& client) {
  require_schema(primary);
  primary.script("set enable_seqscan = off");  // a plan that was made for empty tables is kept
  events::Queue queue(primary, config_, context_.shared.handler_errors);
  for (std::vector<events::Event> events; !(events = await_events(queue)).empty();) {
    Batch batch(*this, primary, queue, std::move(events));
    try {
      // Another thread may have been refused, and given these back, while this one polled.
      is_paused() ? batch.release() : embed(batch, client);
    } catch (const Interrupted&) {
      batch.release();
    }
  }
}

std::vector<events::Event> EmbeddingConsumer::await_events(events::Queue& queue) {
  const std::lock_guard polling(polling_);
  for (Duration wait{}; sleep_for(context_.stop, wait);) {
    std::unique_lock lock(mutex_);
    wait = std::min<Duration>(paused_until_ - Clock::now(), 1s);
    const int size = batch_size_;
    lock.unlock();
    if (wait > 0s) continue;
    if (std::vector<events::Event> events = queue.receive(size); !events.empty()) {
      last_event_ = Clock::now();
      return events;
    }
    wait = events::poll_pause(Clock::now() - last_event_);
  }
  return {};
}

void EmbeddingConsumer::embed(Batch& batch, EmbeddingsClient& client) {
  for (std::span<const Request> group; !(group = batch.next_group()).empty();) {
    const Request& first = group.front();
    if (first.text.empty()) {
      batch.store({}, {});
      continue;
    }
    if (first.model != embedder_.model) {
      batch.fail(fmt::format(R"(the field was made for the model "{}", but this worker's config has "{}")", first.model,
                             embedder_.model));
      continue;
    }
    std::vector<std::string> texts;
    std::ranges::transform(group, std::back_inserter(texts), &Request::text);
    std::ranges::sort(texts);
    texts.erase(std::ranges::unique(texts).begin(), texts.end());
    try {
      batch.store(texts, client.embed(texts, first.dimensions, embedder_.timeout, [&] { batch.heartbeat(); }));
      embedded_.Increment(static_cast<double>(texts.size()));
      note_success();
    } catch (const EmbeddingError& error) {
      const bool is_limited = error.kind() == EmbeddingError::Kind::rate_limited;
      const std::optional<EmbeddingError> outage = is_limited ? error : probe(batch, client, first.dimensions);
      if (!outage && texts.size() == 1) {
        batch.fail(error.what());
        continue;
      }
      // A limit on tokens may be below what a whole batch has.
      if (!outage || is_limited) shrink_to(texts.size() / 2);
      if (outage) pause(*outage);
      batch.release();
    }
  }
}

std::optional<EmbeddingError> EmbeddingConsumer::probe(Batch& batch, EmbeddingsClient& client,
                                                       std::size_t dimensions) const {
  try {
    client.embed(std::vector<std::string>{"ping"}, dimensions, embedder_.timeout, [&] { batch.heartbeat(); });
    context_.shared.consumer_problems.set(config_.name, "");
    return std::nullopt;
  } catch (const EmbeddingError& error) {
    return error;
  }
}

void EmbeddingConsumer::pause(const EmbeddingError& error) {
  const std::lock_guard lock(mutex_);
  const TimePoint now = Clock::now();
  if (now >= paused_until_) outages_ = std::min(outages_ + 1, 64);
  const Duration backoff = std::min<Duration>(config_.retry.delay(std::max(outages_, 1)), kLongestPause);
  paused_until_ = std::max(paused_until_, now + std::max<Duration>(backoff, error.retry_after()));
  outage_log_.report(error);
  context_.shared.consumer_problems.set(config_.name, worker::printable(error.what()));
}

bool EmbeddingConsumer::is_paused() {
  const std::lock_guard lock(mutex_);
  return Clock::now() < paused_until_;
}

void EmbeddingConsumer::note_success() {
  const std::lock_guard lock(mutex_);
  outages_ = 0;
  batch_size_ = std::min(embedder_.batch, batch_size_ + std::max(1, batch_size_ / 8));
  context_.shared.consumer_problems.set(config_.name, "");
}

void EmbeddingConsumer::shrink_to(std::size_t texts) {
  const std::lock_guard lock(mutex_);
  batch_size_ = std::clamp(static_cast<int>(texts), 1, batch_size_);
}

}  // namespace freshet::embedding
