#include "searchnode/replica/replicator.h"

#include "common/runtime/log.h"
#include "common/runtime/stop.h"

namespace freshet::replica {
namespace {

constexpr auto kSubscribeRetry = std::chrono::seconds(2);
constexpr auto kReadinessPoll = std::chrono::milliseconds(100);

}  // namespace

Replicator::Replicator(const Generation& generation, ReplicatorOptions options, Metrics& metrics)
    : options_(std::move(options)),
      metrics_(metrics),
      replica_(
          std::make_shared<Replica>(generation, options_.subscription.column, options_.index, options_.on_watermark)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

Replicator::~Replicator() {
  thread_.request_stop();
  thread_.join();
  subscription_.reset();
  if (options_.data != nullptr) {
    discarded_ ? options_.data->remove_checkpoint(replica_->generation().id) : checkpoint(true);
  }
  replica_->close();
}

SubscriptionStatus Replicator::status() const {
  const std::scoped_lock lock(mutex_);
  return subscription_ ? subscription_->status() : SubscriptionStatus{.reason = "starting"};
}

void Replicator::rekey(const std::string& secret) {
  const std::scoped_lock lock(mutex_);
  secret_ = secret;
  if (subscription_) subscription_->rekey(secret);
}

void Replicator::open_if_ready(bool searchdb_reachable) {
  if (!searchdb_reachable || status().caught_up) replica_->open();
  replica_->sweep();
}

void Replicator::run(const std::stop_token& stop) {
  if (options_.data != nullptr) {
    if (const std::optional<ResumePoint> point = options_.data->restore_checkpoint(*replica_, saved_)) {
      options_.subscription.resume_at = checkpointed_ = point->next;
      options_.subscription.resume_epoch = point->epoch;
      log::info("restored a checkpoint at sequence {}", raw(point->next));
    }
  }
  subscribe(stop);
  if (options_.data == nullptr) return;

  // After a load from the search DB, the first checkpoint does not wait for its turn.
  while (!replica_->is_ready()) {
    if (!sleep_for(stop, kReadinessPoll)) return;
  }
  if (!checkpointed_) checkpoint(false);
  while (sleep_for(stop, options_.checkpoint_interval)) checkpoint(false);
}

void Replicator::subscribe(const std::stop_token& stop) {
  do {
    try {
      auto subscription = std::make_unique<Subscription>(options_.subscription, *replica_, metrics_);
      const std::scoped_lock lock(mutex_);
      subscription_ = std::move(subscription);
      subscription_->rekey(secret_);
      return;
    } catch (const std::exception& error) {
      log::error("cannot subscribe to column {}: {}", raw(replica_->column()), error.what());
    }
  } while (sleep_for(stop, kSubscribeRetry));
}

// An unchanged index is written again only for the sake of its newer watermark.
void Replicator::checkpoint(bool even_if_unchanged) {
  const std::optional<ReplicaView> served = replica_->read();
  if (!served || (!even_if_unchanged && served->view.next() == checkpointed_)) return;
  const TimePoint start = Clock::now();
  const std::uintmax_t bytes = options_.data->save_checkpoint(*served, replica_->epoch(), saved_);
  if (bytes == 0) return;
  checkpointed_ = served->view.next();
  metrics_.counter("freshet_checkpoint_bytes_total", "Bytes written for checkpoints")
      .Increment(static_cast<double>(bytes));
  metrics_.latency("freshet_checkpoint_seconds", "Time taken to write a checkpoint")
      .Observe(std::chrono::duration<double>(Clock::now() - start).count());
}

}  // namespace freshet::replica
