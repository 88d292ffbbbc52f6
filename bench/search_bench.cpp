// Loads, queries and updates the generated listings of a running cluster. Each subcommand prints one JSON object.

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <mutex>
#include <thread>

#include "bench/listings/client.h"
#include "bench/load/load.h"
#include "common/runtime/command_line.h"
#include "common/runtime/crypto.h"
#include "common/runtime/error.h"

namespace freshet::bench {
namespace {

using namespace std::chrono_literals;

/// Only probes change these first listings, so that nothing overwrites a price that is being waited for.
constexpr std::int64_t kProbedListings = 1000;

struct SearchOptions {
  Addresses where;
  std::int64_t listings = 1'000'000;
  double seconds = 10;
  std::string kind = "words";
  std::int64_t connections = 4;
  double query_rate = 0;
  double update_rate = 2000;
  std::int64_t batch = 1;
  double probe_rate = 100;
};

class SearchBench {
 public:
  explicit SearchBench(const SearchOptions& options) : options_(options), workload_(options.listings) {
    if (options.listings <= 2 * kProbedListings || options.batch < 1 || options.connections < 1) {
      throw UsageError("--listings must be above 2000, and --batch and --connections at least 1");
    }
  }

  std::string fill() const {
    constexpr std::int64_t kChunk = 5000;
    const Load load{
        .connections = 2, .seconds = 7200, .requests = std::uint64_t(workload_.size() + kChunk - 1) / kChunk};
    const LoadResult result =
        run_load<ListingsClient>(options_.where, load, [&](ListingsClient& client, std::int64_t chunk) {
          std::vector<Listing> listings;
          for (std::int64_t id = chunk * kChunk + 1; id <= std::min(workload_.size(), (chunk + 1) * kChunk); ++id) {
            listings.push_back(workload_.listing(id));
          }
          client.insert(listings);
        });
    return fmt::format(R"({{"seconds": {:.3f}}})", result.seconds);
  }

  std::string queries() const {
    const std::vector<std::string> requests = write_requests();
    auto updates = std::async(std::launch::async, [&] { return steady_updates(); });
    const LoadResult result = ask(requests);
    return fmt::format(R"({{"per_second": {:.0f}, "latency": {}, "updates_per_second": {:.0f}}})", result.per_second(),
                       result.latencies.json(), updates.get());
  }

  std::string freshness() const {
    const std::vector<std::string> requests = write_requests();
    auto updates = std::async(std::launch::async, [&] { return steady_updates(); });
    auto searches =
        std::async(std::launch::async, [&] { return options_.query_rate > 0 ? ask(requests).per_second() : 0; });
    std::mutex mutex;
    Latencies from_commit;
    const Load load{.connections = 8, .rate = options_.probe_rate, .seconds = options_.seconds};
    const LoadResult probes =
        run_load<ListingsClient>(options_.where, load, [&](ListingsClient& client, std::uint64_t number) {
          const Duration waited = probe(client, number);
          const std::scoped_lock lock(mutex);
          from_commit.add(waited);
        });
    return fmt::format(
        R"({{"from_write": {}, "from_commit": {}, "updates_per_second": {:.0f}, "queries_per_second": {:.0f}}})",
        probes.latencies.json(), from_commit.json(), updates.get(), searches.get());
  }

  /// As fast as they are taken. The clock runs until the last is searchable, so a backlog cannot flatter the figure.
  std::string updates() const {
    const TimePoint start = Clock::now();
    const LoadResult result = change_prices({.connections = options_.connections, .seconds = options_.seconds});
    ListingsClient client(options_.where);
    probe(client, 0);
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    return fmt::format(R"({{"per_second": {:.0f}, "backlog_seconds": {:.3f}}})",
                       static_cast<double>(result.latencies.size() * options_.batch) / seconds,
                       seconds - result.seconds);
  }

 private:
  QueryKind kind() const {
    const auto* found = std::ranges::find(kQueryKinds, options_.kind);
    if (found == kQueryKinds.end()) throw UsageError("--kind is words, filtered, facets, browse or prefix");
    return static_cast<QueryKind>(found - kQueryKinds.begin());
  }

  std::vector<std::string> write_requests() const {
    constexpr std::uint64_t kDistinctQueries = 100'000;
    std::vector<std::string> requests;
    const ListingsClient client(options_.where);
    while (requests.size() < kDistinctQueries) {
      requests.push_back(client.request_for(workload_.query(kind(), requests.size())));
    }
    return requests;
  }

  LoadResult ask(const std::vector<std::string>& requests) const {
    return run_load<ListingsClient>(
        options_.where, {options_.connections, options_.query_rate, options_.seconds},
        [&](ListingsClient& client, std::uint64_t number) { client.search(requests[number % requests.size()]); });
  }

  /// Gives the updates a second that the system took.
  double steady_updates() const {
    if (options_.update_rate <= 0) return 0;
    const auto batch = static_cast<double>(options_.batch);
    return batch * change_prices({8, options_.update_rate / batch, options_.seconds}).per_second();
  }

  LoadResult change_prices(const Load& load) const {
    // A run must not repeat the prices of the last, or its updates would change nothing.
    const std::uint64_t first = random_u64() >> 8;
    return run_load<ListingsClient>(options_.where, load, [&](ListingsClient& client, std::uint64_t number) {
      std::vector<PriceChange> changes;
      for (std::int64_t i = 0; i < options_.batch; ++i) {
        changes.push_back(workload_.price_change(first + number * options_.batch + i));
        if (changes.back().id <= kProbedListings) changes.back().id += kProbedListings;
      }
      // In one order, so that two transactions cannot deadlock.
      std::ranges::sort(changes, {}, &PriceChange::id);
      client.set_prices(changes);
    });
  }

  /// Changes a price, and gives the time from the acknowledgement until a search shows it.
  static Duration probe(ListingsClient& client, std::uint64_t number) {
    const PriceChange change{1 + static_cast<std::int64_t>(number % kProbedListings),
                             static_cast<std::int64_t>(random_u64() % 100'000'000)};
    client.set_prices({&change, 1});
    const TimePoint committed = Clock::now();
    while (!client.shows(change)) {
      if (Clock::now() - committed > 60s) throw std::runtime_error("a price did not become searchable within a minute");
      std::this_thread::sleep_for(1ms);
    }
    return Clock::now() - committed;
  }

  const SearchOptions& options_;
  Workload workload_;
};

}  // namespace

void add_search(Command& root) {
  const auto o = std::make_shared<SearchOptions>();
  const auto add = [&](const std::string& name, const std::string& help, std::string (SearchBench::*run)() const) {
    Command command = root.subcommand(name, help);
    command.option("--address", o->where.node, "Where the node listens")
        .option("--database", o->where.database, "The libpq string of the database with the table listings")
        .option("--listings", o->listings, "How many listings there are")
        .action([o, run] {
          fmt::print("{}\n", (SearchBench(*o).*run)());
          return 0;
        });
    return command;
  };
  const auto with_load = [&](Command command) {
    return command.option("--seconds", o->seconds, "How long to run")
        .option("--connections", o->connections, "Connections for the measured load")
        .option("--batch", o->batch, "Price updates in each transaction");
  };
  const auto with_traffic = [&](const Command& command) {
    return with_load(command)
        .option("--kind", o->kind, "words, filtered, facets, browse or prefix")
        .option("--query-rate", o->query_rate, "Queries a second, in place of a closed loop or of none")
        .option("--update-rate", o->update_rate, "Price updates a second");
  };
  add("fill", "Inserts the listings", &SearchBench::fill);
  with_traffic(add("queries", "Query throughput while prices change", &SearchBench::queries));
  with_traffic(add("freshness", "Time from a write until a search shows it", &SearchBench::freshness))
      .option("--probe-rate", o->probe_rate, "Timed writes a second");
  with_load(add("updates", "Price updates a second, from the write to the index", &SearchBench::updates));
}

}  // namespace freshet::bench
