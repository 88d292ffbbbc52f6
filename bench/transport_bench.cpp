// The two ends of the transport benchmark, for Freshet and for ZeroMQ's epgm. transport_bench.py runs them.

#include <fmt/core.h>
#include <zmq.h>

#include <cstring>
#include <future>
#include <iostream>
#include <limits>
#include <thread>

#include "bench/load/load.h"
#include "common/runtime/command_line.h"
#include "feeder/publish/publisher.h"
#include "searchnode/replica/subscribe/subscription.h"

namespace freshet::bench {
namespace {

using namespace std::chrono_literals;

struct TransportRun {
  std::string system = "freshet";
  std::string interface = "127.0.0.1";
  std::int64_t messages = 1'000'000;
  std::int64_t rate = 0;
  bool encrypt = false;
};

constexpr std::size_t kMessageBytes = 150;
constexpr std::int64_t kMessagesAtOnce = 1000;
constexpr int kTransportMbps = 10'000;
constexpr Duration kReceivePatience = 60s;
constexpr GenerationId kTransportGeneration{1};
constexpr Epoch kTransportEpoch{1};

/// With no log to fall back on, the ring must hold the whole run.
ClusterConfig transport_cluster(const TransportRun& run) {
  return {.interface = run.interface,
          .rate_mbps = kTransportMbps,
          .repair_mb = static_cast<std::uint32_t>(64 + run.messages / 4000),
          .encrypt = run.encrypt};
}

/// Has ZeroMQ's default timers, Freshet's rate and buffers, and no limit at which it would drop messages.
class EpgmSocket {
 public:
  EpgmSocket(int type, const TransportRun& run) : socket_(zmq_socket(context_.get(), type), zmq_close) {
    for (const auto& [option, value] : {std::pair{ZMQ_RATE, kTransportMbps * 1000},
                                        {ZMQ_RECOVERY_IVL, 1000},
                                        {ZMQ_SNDHWM, 0},
                                        {ZMQ_RCVHWM, 0},
                                        {ZMQ_SNDBUF, 8 << 20},
                                        {ZMQ_RCVBUF, 8 << 20},
                                        {ZMQ_RCVTIMEO, 10'000},
                                        {ZMQ_LINGER, 0}}) {
      zmq_setsockopt(get(), option, &value, sizeof value);
    }
    if (type == ZMQ_SUB) zmq_setsockopt(get(), ZMQ_SUBSCRIBE, "", 0);
    if (zmq_connect(get(), fmt::format("epgm://{};239.255.70.1:7470", run.interface).c_str()) != 0) {
      throw std::runtime_error(fmt::format("cannot use epgm: {}", zmq_strerror(zmq_errno())));
    }
  }

  void* get() const { return socket_.get(); }

 private:
  std::unique_ptr<void, int (*)(void*)> context_{zmq_ctx_new(), zmq_ctx_term};
  std::unique_ptr<void, int (*)(void*)> socket_;
};

/// Each message holds the time at which it was due. All hosts share a kernel, and so a clock.
void offer(const TransportRun& run, const std::function<void(std::string_view, std::int64_t)>& send) {
  std::string message(kMessageBytes, '\0');
  for (int i = 0; i < 50; ++i) {
    send(message, 1);  // not counted: an epgm receiver starts with the first that it hears
    std::this_thread::sleep_for(10ms);
  }
  const std::int64_t at_once = run.rate > 0 ? std::max<std::int64_t>(run.rate / 1000, 1) : kMessagesAtOnce;
  const TimePoint start = Clock::now();
  for (std::int64_t sent = 0; sent < run.messages; sent += at_once) {
    const TimePoint due = run.rate > 0 ? start + std::chrono::nanoseconds(1s) * sent / run.rate : start;
    std::this_thread::sleep_until(due);
    std::memcpy(message.data(), &due, sizeof due);
    send(message, std::min(at_once, run.messages - sent));
  }
  std::cin.ignore(std::numeric_limits<std::streamsize>::max());  // stays for repairs until the driver closes it
}

void send_by_freshet(const TransportRun& run) {
  Metrics metrics;
  publish::Publisher publisher(transport_cluster(run), "secret", metrics);
  Logged logged{kTransportGeneration, {kTransportEpoch}, {Batch{}}};
  offer(run, [&](std::string_view message, std::int64_t count) {
    Batch& batch = logged.batches[0];
    batch.first = batch.next();
    batch.updates.clear();
    for (std::int64_t i = 0; i < count; ++i) batch.updates.push_back(message);
    ++logged.stamp.serial;
    publisher.publish(logged);
  });
  fmt::print(R"({{"data_bytes":{},"repairs":{}}})", publisher.status().data_bytes, publisher.status().repairs);
}

void send_by_epgm(const TransportRun& run) {
  const EpgmSocket socket(ZMQ_PUB, run);
  offer(run, [&](std::string_view message, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) zmq_send(socket.get(), message.data(), message.size(), 0);
  });
  fmt::print("{{}}");
}

class Arrivals : public replica::Sink {
 public:
  explicit Arrivals(const TransportRun& run) : expected_(run.messages) {}

  void add(std::string_view message, TimePoint now) {
    TimePoint due;
    std::memcpy(static_cast<void*>(&due), message.data(), sizeof due);
    if (due == TimePoint()) return;
    first_due_ = std::min(first_due_, due);
    last_ = now;
    latencies_.add(now - due);
    if (complete()) done.set_value();
  }
  bool complete() const { return std::ssize(latencies_) == expected_; }
  void print() const {
    const double seconds = std::chrono::duration<double>(last_ - first_due_).count();
    fmt::print(R"({{"per_second":{:.0f},"latency":{}}})", static_cast<double>(latencies_.size()) / seconds,
               latencies_.json());
  }

  void apply(const Batch& batch) override {
    const TimePoint now = Clock::now();
    for (std::size_t i = 0; i < batch.updates.size(); ++i) add(batch.updates[i], now);
  }
  void begin_load() override {}
  void load(const UpdateList& /*updates*/) override {}
  void load_tail(const Batch& /*batch*/) override {}
  void end_load(Sequence /*next*/) override {}
  void reach(const Watermark& /*watermark*/) override {}

  std::promise<void> done;

 private:
  std::int64_t expected_;
  Latencies latencies_;
  TimePoint first_due_ = TimePoint::max();
  TimePoint last_;
};

void receive_by_freshet(const TransportRun& run, Arrivals& arrivals) {
  Metrics metrics;
  const std::future<void> done = arrivals.done.get_future();
  const replica::Subscription subscription({.cluster = transport_cluster(run),
                                            .searchdb_url = "there is no search DB",
                                            .secret = "secret",
                                            .generation = kTransportGeneration,
                                            .resume_at = Sequence{},
                                            .resume_epoch = kTransportEpoch},
                                           arrivals, metrics);
  std::cout << "ready\n" << std::flush;
  done.wait_for(kReceivePatience);
}

void receive_by_epgm(const TransportRun& run, Arrivals& arrivals) {
  const EpgmSocket socket(ZMQ_SUB, run);
  std::cout << "ready\n" << std::flush;
  std::string message(kMessageBytes, '\0');
  while (!arrivals.complete() && zmq_recv(socket.get(), message.data(), message.size(), 0) > 0) {
    arrivals.add(message, Clock::now());
  }
}

}  // namespace

void add_transport(Command& root) {
  const auto run = std::make_shared<TransportRun>();
  const auto command = [&](const std::string& name, const std::string& help) {
    return root.subcommand(name, help)
        .option("--system", run->system, "freshet or epgm")
        .option("--interface", run->interface, "This host's address")
        .option("--messages", run->messages, "How many, of 150 bytes each")
        .option("--rate", run->rate, "Messages a second; 0: as fast as they are taken")
        .flag("--encrypt", run->encrypt, "As cluster.encrypt, for freshet");
  };
  command("transport-send", "Multicasts messages, and repairs losses until its input ends").action([run] {
    run->system == "epgm" ? send_by_epgm(*run) : send_by_freshet(*run);
    return 0;
  });
  command("transport-receive", "Receives them, and prints their rate and delay").action([run] {
    Arrivals arrivals(*run);
    run->system == "epgm" ? receive_by_epgm(*run, arrivals) : receive_by_freshet(*run, arrivals);
    arrivals.print();
    return 0;
  });
}

}  // namespace freshet::bench
