#include "searchnode/replica/subscribe/subscription.h"

#include <fmt/core.h>

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>

#include "common/runtime/crypto.h"
#include "common/runtime/log.h"
#include "common/runtime/stop.h"
#include "common/wire/alarm.h"
#include "common/wire/counter_mirror.h"
#include "common/wire/seal.h"
#include "searchnode/replica/subscribe/node_sockets.h"
#include "searchnode/replica/subscribe/receiver.h"

namespace freshet::replica {
namespace {

using namespace std::chrono_literals;
using Source = SubscriptionStatus::Source;

/// How often the passing of time alone is given the chance to call for a read of the log.
constexpr Duration kLogTick = 25ms;
constexpr Duration kLoadRetryPause = 500ms;
constexpr Duration kSearchDbTimeout = 15s;
/// A source is told of only once it has lasted, so that a start or a takeover makes no noise.
constexpr Duration kReportAfter = 1s;

wire::CounterMirror<SubscriptionStatus> subscription_counters(Metrics& metrics) {
  using S = SubscriptionStatus;
  return {
      metrics,
      {{&S::datagrams, "freshet_subscribe_datagrams_total", "Data datagrams received."},
       {&S::duplicates, "freshet_subscribe_duplicates_total", "Data datagrams that brought nothing new."},
       {&S::foreign, "freshet_subscribe_foreign_datagrams_total", "Damaged or foreign datagrams that were ignored."},
       {&S::naks, "freshet_subscribe_naks_total", "NAKs sent."},
       {&S::repairs, "freshet_subscribe_repairs_total", "Datagrams that filled a gap after a NAK."},
       {&S::log_updates, "freshet_subscribe_log_updates_total", "Updates read from the log, loads aside."},
       {&S::loads, "freshet_subscribe_loads_total", "Loads of a whole column from the search DB."}}};
}

}  // namespace

std::string_view name_of(Source source) {
  constexpr std::array<std::string_view, 4> kNames = {"loading", "datagrams", "log", "none"};
  return kNames.at(raw(source));
}

/// Gives a `Receiver` three threads, so that neither a slow sink nor a silent search DB keeps the socket from being
/// emptied. None of them holds the lock while it waits for anything.
class Subscription::Loops {
 public:
  Loops(SubscriptionOptions options, Sink& sink, Metrics& metrics)
      : options_(std::move(options)),
        log_{options_.generation, options_.column},
        sink_(sink),
        sockets_(options_.cluster, options_.column),
        receiver_(options_, random_u64(), Clock::now()),
        counters_(subscription_counters(metrics)),
        degraded_(metrics.gauge("freshet_subscribe_degraded", "Subscriptions that are not being fed by datagrams.")) {}

  void start() {
    threads_ = {std::jthread([this](const std::stop_token& stop) { listen(stop); }),
                std::jthread([this](const std::stop_token& stop) { follow_log(stop); }),
                std::jthread([this](const std::stop_token& stop) { feed_sink(stop); })};
  }

  void stop() {
    for (std::jthread& thread : threads_) {
      thread.request_stop();
    }
    threads_ = {};
  }

  void rekey(std::string secret) {
    const std::lock_guard lock(mutex_);
    new_secret_ = std::move(secret);
  }

  SubscriptionStatus status() {
    const std::lock_guard lock(mutex_);
    return receiver_.status(Clock::now());
  }

 private:
  /// Calls `change` under the lock, and then wakes the threads that it has given work.
  template <typename Change>
  void drive(const Change& change) {
    std::unique_lock lock(mutex_);
    const TimePoint now = Clock::now();
    change(now);
    counters_.update(receiver_.counts());
    if (const TimePoint due = receiver_.next_nak(); due != alarm_at_ && !stopping_) {
      alarm_.set(alarm_at_ = due);
    }
    const bool for_sink = receiver_.wants_load() || receiver_.has_delivery();
    const bool for_log = receiver_.wants_read(now);
    lock.unlock();
    if (for_sink) {
      sink_work_.notify_one();
    }
    if (for_log) {
      log_work_.notify_one();
    }
  }

  void listen(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
      alarm_.set({});
    });
    wire::Seal seal(options_.secret, options_.cluster.encrypt);
    std::deque<std::string> decrypted;
    std::vector<std::optional<wire::Datagram>> opened;
    while (!stop.stop_requested()) {
      alarm_.wait(sockets_.in());
      const auto received = sockets_.in().receive();
      follow_secret(seal);
      opened.clear();
      decrypted.resize(std::max(decrypted.size(), received.size()));
      for (const auto& [bytes, from] : received) {
        opened.push_back(seal.open(bytes, decrypted[opened.size()]));
      }
      std::vector<wire::Datagram> naks;
      wire::Address feeder;
      drive([&](TimePoint now) {
        for (std::size_t i = 0; i < opened.size(); ++i) {
          receiver_.on_datagram(opened[i], received[i].from, now);
        }
        naks = receiver_.due_naks(now);
        feeder = receiver_.feeder();
      });
      for (const wire::Datagram& nak : naks) {
        // One that cannot be sent is like one that is lost.
        std::ignore = sockets_.out().send(feeder, std::array<std::string_view, 1>{seal.close(nak)});
      }
    }
  }

  void follow_secret(wire::Seal& seal) {
    const std::lock_guard lock(mutex_);
    if (new_secret_) {
      seal.rekey(*std::exchange(new_secret_, std::nullopt));
    }
  }

  void follow_log(const std::stop_token& stop) {
    std::optional<pg::Connection> connection;
    while (!stop.stop_requested()) {
      report_source();
      std::unique_lock lock(mutex_);
      if (!log_work_.wait_for(lock, stop, kLogTick, [&] { return receiver_.wants_read(Clock::now()); })) {
        continue;
      }
      const searchdb::LogPlace place = receiver_.begin_read();
      lock.unlock();
      try {
        if (!connection) {
          connection = connect(stop);
        }
        const searchdb::LogPage page = searchdb::read_log(*connection, log_, place);
        drive([&](TimePoint now) { receiver_.on_page(page, now); });
      } catch (const std::exception& error) {
        connection.reset();
        drive([&](TimePoint now) { receiver_.on_read_failed(error.what(), now); });
      }
    }
    degraded_.Decrement(reported_ == Source::datagrams ? 0 : 1);
  }

  void feed_sink(const std::stop_token& stop) {
    while (true) {
      std::unique_lock lock(mutex_);
      sink_work_.wait(lock, stop, [&] { return receiver_.wants_load() || receiver_.has_delivery(); });
      if (stop.stop_requested()) {
        return;
      }
      const auto delivery = receiver_.wants_load() ? std::nullopt : std::optional(receiver_.take_delivery());
      lock.unlock();
      try {
        if (delivery) {
          delivery->give_to(sink_);
          drive([&](TimePoint) { receiver_.on_delivered(); });
        } else {
          load(stop);
        }
      } catch (const std::exception& error) {
        const std::string why = fmt::format("{} failed: {}", delivery ? "an update" : "the last try", error.what());
        if (delivery) {
          log::error("column {} will be loaded again, since {}", raw(log_.column), why);
        }
        drive([&](TimePoint) { receiver_.start_over(why); });
        sleep_for(stop, kLoadRetryPause);
      }
    }
  }

  void load(const std::stop_token& stop) {
    pg::Connection connection = connect(stop);
    sink_.begin_load();
    const auto place = searchdb::load_column(
        connection, log_, [&](const UpdateList& updates) { sink_.load(updates); },
        [&](const Batch& batch) { sink_.load_tail(batch); });
    if (!place) {
      throw std::runtime_error("the generation is retired, or unknown to the search DB");
    }
    sink_.enter(*place->epoch);
    sink_.end_load(place->next);
    drive([&](TimePoint now) { receiver_.on_loaded(*place, now); });
  }

  pg::Connection connect(const std::stop_token& stop) const {
    return pg::Connection(options_.searchdb_url, {"freshet-node log", stop, kSearchDbTimeout});
  }

  void report_source() {
    const SubscriptionStatus now = status();
    if (now.source == reported_ && now.reason == reported_reason_) {
      differs_since_.reset();
      return;
    }
    differs_since_ = differs_since_.value_or(Clock::now());
    if (Clock::now() < *differs_since_ + kReportAfter) {
      return;
    }
    constexpr std::array<std::string_view, 4> kStates = {"is loading: ", "is fed by datagrams",
                                                         "follows the log: ", "is not being fed: "};
    const std::string line = fmt::format("column {} {}{}", raw(log_.column), kStates.at(raw(now.source)), now.reason);
    if (now.source == Source::log || now.source == Source::none) {
      log::warn("{}", line);
    } else {
      log::info("{}", line);
    }
    degraded_.Increment(int{now.source != Source::datagrams} - int{reported_ != Source::datagrams});
    reported_ = now.source;
    reported_reason_ = now.reason;
    differs_since_.reset();
  }

  const SubscriptionOptions options_;
  const searchdb::LogId log_;
  Sink& sink_;
  NodeSockets sockets_;
  wire::Alarm alarm_;

  std::mutex mutex_;  ///< guards the next five
  Receiver receiver_;
  std::optional<std::string> new_secret_;
  wire::CounterMirror<SubscriptionStatus> counters_;
  TimePoint alarm_at_ = TimePoint::max();
  bool stopping_ = false;
  std::condition_variable_any sink_work_;
  std::condition_variable_any log_work_;

  // The log's thread alone uses these.
  prometheus::Gauge& degraded_;
  Source reported_ = Source::datagrams;
  std::string reported_reason_;
  std::optional<TimePoint> differs_since_;

  std::array<std::jthread, 3> threads_;
};

Subscription::Subscription(SubscriptionOptions options, Sink& sink, Metrics& metrics)
    : loops_(std::make_unique<Loops>(std::move(options), sink, metrics)) {
  loops_->start();  // only now, since the sink may call `status`
}

Subscription::~Subscription() {
  loops_->stop();
}

void Subscription::rekey(std::string secret) {
  loops_->rekey(std::move(secret));
}

SubscriptionStatus Subscription::status() const {
  return loops_->status();
}

}  // namespace freshet::replica
