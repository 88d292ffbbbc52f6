#include "feeder/publish/publisher.h"

#include <mutex>
#include <thread>

#include "common/runtime/log.h"
#include "common/wire/alarm.h"
#include "common/wire/counter_mirror.h"
#include "common/wire/interfaces.h"
#include "feeder/publish/sender.h"

namespace freshet::publish {
namespace {

constexpr std::chrono::seconds kSendWarningInterval{30};

wire::CounterMirror<PublisherStatus> publisher_counters(Metrics& metrics) {
  using S = PublisherStatus;
  return {metrics,
          {{&S::updates, "freshet_publish_updates_total", "Updates handed to the transport."},
           {&S::datagrams, "freshet_publish_datagrams_total", "Datagrams of new data."},
           {&S::data_bytes, "freshet_publish_bytes_total", "Bytes in datagrams of new data."},
           {&S::heartbeats, "freshet_publish_heartbeats_total", "Heartbeats sent."},
           {&S::naks, "freshet_publish_naks_total", "NAKs received."},
           {&S::repairs, "freshet_publish_repairs_total", "Datagrams sent again."},
           {&S::gone, "freshet_publish_gone_total", "NAKs that were referred to the log."},
           {&S::foreign, "freshet_publish_foreign_datagrams_total", "Damaged or foreign datagrams that were ignored."},
           {&S::send_errors, "freshet_publish_send_errors_total", "Sends that the kernel refused."}}};
}

}  // namespace

/// Gives a `Sender` its socket and its clock. New data leaves on the caller's thread, so that a bid waits for no other
/// to wake; the loop's own thread sends what was held back, repairs, and repeated heartbeats.
class Publisher::Loop {
 public:
  Loop(const ClusterConfig& cluster, const std::string& secret, Metrics& metrics)
      : socket_({wire::resolve_interface(cluster.interface), cluster.feeder_port}),
        sender_(cluster, secret, [this](wire::Address to, auto datagrams) { send(to, datagrams); }),
        counters_(publisher_counters(metrics)) {
    if (cluster.transport == Transport::multicast) {
      socket_.set_multicast_ttl(cluster.ttl);
    }
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  /// Calls `change` with the sender and the time, and then sends what is due.
  template <typename Change>
  void drive(const Change& change) {
    const std::lock_guard lock(mutex_);
    change(sender_, Clock::now());
    alarm_.set(sender_.poll(Clock::now()));
    status_ = sender_.status();
    status_.send_errors = send_errors_;
    counters_.update(status_);
  }

  PublisherStatus status() {
    const std::lock_guard lock(mutex_);
    return status_;
  }

  wire::Address address() const { return socket_.address(); }

 private:
  void run(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { alarm_.set({}); });
    while (!stop.stop_requested()) {
      alarm_.wait(socket_);
      drive([received = socket_.receive()](Sender& sender, TimePoint now) {
        for (const auto& [bytes, from] : received) {
          sender.on_datagram(bytes, from, now);
        }
      });
    }
  }

  void send(wire::Address to, std::span<const std::string_view> datagrams) {
    if (const std::error_code error = socket_.send(to, datagrams)) {
      ++send_errors_;
      if (Clock::now() >= next_warning_) {
        log::warn("cannot send datagrams to {}: {}", to.to_string(), error.message());
        next_warning_ = Clock::now() + kSendWarningInterval;
      }
    }
  }

  wire::UdpSocket socket_;
  wire::Alarm alarm_;
  std::mutex mutex_;  ///< guards sending, and all below but the thread
  Sender sender_;
  wire::CounterMirror<PublisherStatus> counters_;
  PublisherStatus status_;
  std::uint64_t send_errors_ = 0;
  TimePoint next_warning_;
  std::jthread thread_;
};

Publisher::Publisher(const ClusterConfig& cluster, const std::string& secret, Metrics& metrics)
    : loop_(std::make_unique<Loop>(cluster, secret, metrics)) {}

Publisher::~Publisher() = default;

std::string Publisher::address() const {
  return loop_->address().to_string();
}

void Publisher::publish(const Logged& logged) {
  loop_->drive([&](Sender& sender, TimePoint now) { sender.publish(logged, now); });
}

void Publisher::rekey(const std::string& secret) {
  loop_->drive([&](Sender& sender, TimePoint) { sender.rekey(secret); });
}

void Publisher::retire(GenerationId generation) {
  loop_->drive([&](Sender& sender, TimePoint) { sender.retire(generation); });
}

void Publisher::clear() {
  loop_->drive([](Sender& sender, TimePoint) { sender.clear(); });
}

PublisherStatus Publisher::status() const {
  return loop_->status();
}

}  // namespace freshet::publish
