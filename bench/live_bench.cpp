// Holds live searches open, changes prices that they show, and times the pushes. It prints one JSON object.

#include <fmt/core.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <set>
#include <thread>

#include "bench/listings/client.h"
#include "bench/load/load.h"
#include "common/json/json_value.h"
#include "common/runtime/command_line.h"
#include "common/runtime/crypto.h"

namespace freshet::bench {
namespace {

struct LiveOptions {
  Addresses where;
  std::int64_t listings = 1'000'000;
  std::int64_t subscribers = 4000;
  double seconds = 10;
  double probe_rate = 50;
  std::string page_order = "ends_at";
};

/// Each subscriber has a search of its own. Half are a shopper's words and half a category's page; a probe changes the
/// price of a subscriber's first hit.
class LiveBench {
 public:
  explicit LiveBench(const LiveOptions& options) : options_(options), poll_(epoll_create1(0)) {
    const Workload workload(options.listings);
    ListingsClient client(options.where);
    std::set<std::int64_t> listings;
    for (std::uint64_t number = 0; std::ssize(streams_) < options.subscribers; ++number) {
      Query query = workload.query(number % 2 ? QueryKind::words : QueryKind::browse, number);
      query.order = options.page_order;
      std::string request = client.request_for(query);
      const JsonValue answer = parse_json(client.search(request));
      const std::vector<JsonValue>& hits = answer.find("hits")->items;
      if (hits.empty()) continue;
      // A parameter that differs keeps the node from sharing the work of equal searches.
      request.replace(request.find("/search"), 7, fmt::format("/live?timeout_ms={}", 2000 + number));
      Stream& stream = streams_.emplace_back(options.where.node, std::stoll(hits[0].find("id")->text));
      const bool keeps_its_place = query.kind == QueryKind::words || query.order != "price";
      if (keeps_its_place && listings.insert(stream.listing).second) probed_.push_back(&stream);
      epoll_event event{EPOLLIN, {&stream}};
      epoll_ctl(poll_, EPOLL_CTL_ADD, stream.socket.open_stream(request), &event);
    }
  }
  ~LiveBench() { close(poll_); }

  std::string run() {
    const std::jthread reader([this](const std::stop_token& stop) { read_streams(stop); });
    fmt::print("ready\n");
    std::fflush(stdout);
    const Load load{.connections = 2, .rate = options_.probe_rate, .seconds = options_.seconds};
    const LoadResult probes = run_load<ListingsClient>(
        options_.where, load, [this](ListingsClient& client, std::uint64_t number) { probe(client, number); });
    std::this_thread::sleep_for(std::chrono::seconds(2));
    const std::scoped_lock lock(mutex_);
    return fmt::format(R"({{"from_commit": {}, "never_seen": {}, "pushes": {}}})", delays_.json(),
                       probes.latencies.size() - delays_.size(), pushes_);
  }

 private:
  struct Stream {
    Stream(const std::string& address, std::int64_t first_hit) : socket(address), listing(first_hit) {}

    HttpSocket socket;
    std::int64_t listing;
    std::string awaited;  ///< the price, as an event would show it
    std::optional<TimePoint> committed;
  };

  void probe(ListingsClient& client, std::uint64_t number) {
    Stream& stream = *probed_[number % probed_.size()];
    const PriceChange change{stream.listing, static_cast<std::int64_t>(random_u64() % 10'000'000) * 10 + 1};
    std::unique_lock lock(mutex_);
    stream.awaited = "\"price\":" + price_text(change.price_cents);
    stream.committed.reset();
    lock.unlock();
    client.set_prices({&change, 1});
    const TimePoint now = Clock::now();
    lock.lock();
    stream.committed = now;
  }

  void read_streams(const std::stop_token& stop) {
    std::array<epoll_event, 64> ready{};
    while (!stop.stop_requested()) {
      const int count = epoll_wait(poll_, ready.data(), ready.size(), 100);
      for (const epoll_event& event : std::span(ready).first(std::max(count, 0))) {
        auto& stream = *static_cast<Stream*>(event.data.ptr);
        const std::string events = stream.socket.take_events();
        const TimePoint now = Clock::now();
        const std::scoped_lock lock(mutex_);
        pushes_ += events.empty() ? 0 : 1;
        if (!stream.awaited.empty() && events.find(stream.awaited) != std::string::npos) {
          delays_.add(now - stream.committed.value_or(now));
          stream.awaited.clear();
        }
      }
    }
  }

  const LiveOptions& options_;
  int poll_;
  std::deque<Stream> streams_;
  std::vector<Stream*> probed_;  ///< one for each listing, so that no probe overwrites another's price
  std::mutex mutex_;             ///< guards the rest, and what a stream awaits
  Latencies delays_;
  std::uint64_t pushes_ = 0;
};

}  // namespace

void add_live(Command& root) {
  const auto o = std::make_shared<LiveOptions>();
  root.subcommand("subscribers", "Time from a commit until a live search pushes it")
      .option("--address", o->where.node, "Where the node listens")
      .option("--database", o->where.database, "The libpq string of the database with the table listings")
      .option("--listings", o->listings, "How many listings there are")
      .option("--subscribers", o->subscribers, "How many live searches to hold open")
      .option("--seconds", o->seconds, "How long to run")
      .option("--probe-rate", o->probe_rate, "Timed writes a second")
      .option("--page-order", o->page_order, "The field that a category's page is sorted by")
      .action([o] {
        fmt::print("{}\n", LiveBench(*o).run());
        return 0;
      });
}

}  // namespace freshet::bench
