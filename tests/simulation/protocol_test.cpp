// Single rules of the protocol, which the seeded runs would not miss if they only cost time or bandwidth.

#include "feeder/publish/sender.h"
#include "searchnode/replica/subscribe/receiver.h"
#include "tests/simulation/world.h"
#include "tests/support/catch.h"

namespace freshet::simulation {
namespace {

constexpr wire::Address kReplica{1, 1};
constexpr wire::Address kOtherReplica{2, 1};
constexpr Epoch kEpoch{1};

wire::Range sequences(std::uint64_t from, std::uint64_t to) {
  return {{Sequence{from}}, {Sequence{to}}};
}

/// A sender whose updates fill one datagram each.
struct Bench {
  explicit Bench(ClusterConfig config = {})
      : cluster(std::move(config)), sender(cluster, kSecret, [this](wire::Address, auto datagrams) {
          sent.insert(sent.end(), datagrams.begin(), datagrams.end());
        }) {}

  void publish(std::size_t count) {
    Batch batch{Column{0}, next};
    const std::string update(cluster.datagram_bytes - wire::kDataOverhead - wire::kPieceOverhead, 'u');
    for (std::size_t i = 0; i < count; ++i) batch.updates.push_back(update);
    next = batch.next();
    sender.publish({kGeneration, {kEpoch, ++serial}, {batch}}, now);
    sender.poll(now);
  }
  void nak(wire::Address from, std::vector<wire::Range> ranges, std::string_view secret = kSecret) {
    sender.on_datagram(wire::Seal(secret).close({{kGeneration}, kEpoch, wire::Nak{std::move(ranges)}}), from, now);
    sender.poll(now);
  }
  void pass(Duration duration) {
    const TimePoint end = now + duration;
    for (TimePoint due; (due = sender.poll(now)) <= end;) now = due;
    now = end;
  }

  ClusterConfig cluster;
  std::vector<std::string> sent;
  publish::Sender sender;
  const publish::PublisherStatus& status = sender.status();
  TimePoint now{1h};
  Sequence next{};
  std::uint64_t serial = 0;
};

}  // namespace

TEST_CASE("two replicas that lost the same datagram share one repair") {
  Bench bench;
  bench.publish(3);
  bench.nak(kReplica, {sequences(1, 2)});
  bench.nak(kOtherReplica, {sequences(1, 2)});
  CHECK(bench.status.repairs == 1);
  CHECK(bench.sent.back() == bench.sent[1]);
  bench.pass(3ms);
  bench.nak(kReplica, {sequences(1, 2)});
  CHECK(bench.status.repairs == 2);
}

TEST_CASE("a NAK without the cluster's secret is counted and ignored") {
  Bench bench;
  bench.publish(1);
  bench.nak(kReplica, {sequences(0, 1)}, "another");
  CHECK(bench.status.foreign == 1);
  CHECK(bench.status.repairs == 0);
}

TEST_CASE("sending keeps to the rate, and repairs take no more than half of it") {
  Bench bench({.rate_mbps = 112});  // ten datagrams a millisecond
  bench.publish(5000);
  bench.pass(100ms);
  CHECK(bench.status.datagrams == Approx(1000).margin(60));
  for (int i = 0; i < 100; ++i) {
    bench.nak(kReplica, {sequences(0, 900)});
    bench.pass(1ms);
  }
  CHECK(bench.status.repairs == Approx(500).margin(60));
  CHECK(bench.status.datagrams == Approx(1500).margin(100));
}

TEST_CASE("what has left the ring is referred to the log") {
  Bench bench({.repair_mb = 1});
  bench.publish(1000);
  bench.pass(1s);
  bench.nak(kReplica, {sequences(0, 1)});
  CHECK(bench.status.gone == 1);
  const auto answer = std::get<wire::Heartbeat>(wire::Seal(kSecret).open(bench.sent.back())->body);
  CHECK(answer.repairable.begin.sequence > Sequence{0});
  CHECK(answer.repairable.end.sequence == Sequence{1000});
}

TEST_CASE("a burst leaves the ring after some seconds, but for its end") {
  Bench bench;
  bench.publish(5000);
  bench.pass(4s);
  bench.nak(kReplica, {sequences(0, 1)});
  CHECK(bench.status.repairs == 1);
  bench.pass(1min);
  bench.nak(kReplica, {sequences(0, 1)});
  CHECK(bench.status.gone == 1);
  bench.nak(kReplica, {sequences(3000, 3001)});
  CHECK(bench.status.repairs == 2);
}

TEST_CASE("heartbeats come fast after data and slow down") {
  Bench bench;
  bench.publish(1);
  bench.pass(15ms);
  CHECK(bench.status.heartbeats == 4);
  bench.pass(1s);
  const std::uint64_t before = bench.status.heartbeats;
  bench.pass(1s);
  CHECK(bench.status.heartbeats - before == 4);
}

TEST_CASE("under unicast a node is sent data for as long as it renews its subscription") {
  Bench bench({.transport = Transport::unicast});
  bench.publish(1);
  CHECK(bench.sent.empty());
  bench.nak(kReplica, {});
  bench.nak(kOtherReplica, {});
  bench.publish(1);
  CHECK(bench.status.datagrams == 2);
  bench.pass(4s);
  bench.nak(kReplica, {});
  bench.pass(4s);
  bench.publish(1);
  CHECK(bench.status.datagrams == 3);
}

TEST_CASE("a lost tail is requested once a heartbeat reveals it, and ever less often until it comes") {
  TimePoint now{1h};
  replica::GapTracker gaps({}, 1);
  gaps.on_received(sequences(0, 2), now);
  CHECK(gaps.due(now += 1s).empty());
  gaps.on_sent({Sequence{5}}, now);
  CHECK((gaps.due(now += 1ms) == std::vector{sequences(2, 5)}));
  CHECK(gaps.due(now += 2ms).empty());
  CHECK(gaps.due(now += 2ms).size() == 1);
  CHECK(gaps.due(now += 5ms).empty());

  CHECK(gaps.on_received(sequences(3, 4), now));
  CHECK((gaps.due(now += 4ms) == std::vector{sequences(2, 3), sequences(4, 5)}));
  gaps.skip_to({Sequence{5}}, now);
  CHECK(gaps.empty());
}

TEST_CASE("a node that hears nothing says whose fault that is") {
  TimePoint now{1h};
  replica::Receiver receiver({.generation = kGeneration, .resume_at = Sequence{0}}, 1, now);
  const auto reason_after = [&](bool held, std::uint64_t serial) {
    REQUIRE(receiver.wants_read(now += 1s));
    receiver.begin_read();
    receiver.on_page({.stamp = {kEpoch, serial}, .lease = {kEpoch, "", "10.0.0.1:7471", held}}, now);
    return receiver.status(now).reason;
  };
  CHECK(reason_after(false, 0) == "no feeder is running");
  CHECK(reason_after(true, 0) == "the feeder is logging nothing");
  CHECK_THAT(reason_after(true, 1), ContainsSubstring("no datagrams arrive from the feeder at 10.0.0.1:7471"));
  receiver.begin_read();
  receiver.on_read_failed("connection refused", now);
  CHECK(receiver.status(now).source == replica::SubscriptionStatus::Source::none);
  CHECK(receiver.status(now).reason == "it hears no feeder, and it cannot read the log: connection refused");
}

}  // namespace freshet::simulation
