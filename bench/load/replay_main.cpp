// Sends the searches of a file to any HTTP server, or to PostgreSQL, and prints their rate and latency as JSON.

#include <fmt/core.h>

#include <fstream>
#include <memory>

#include "bench/load/http_socket.h"
#include "bench/load/load.h"
#include "common/pg/connection.h"
#include "common/runtime/command_line.h"
#include "common/runtime/error.h"

namespace freshet::bench {
namespace {

struct ReplayOptions {
  std::string requests;
  std::string address;
  std::string route;
  std::string key;
  std::string statement;
  std::int64_t first = 0;
  Load load{.connections = 4};
};

std::vector<std::string> read_requests(const ReplayOptions& options) {
  std::vector<std::string> requests;
  std::ifstream file(options.requests);
  for (std::string line; std::getline(file, line);) {
    requests.push_back(options.route.empty() ? line
                                             : HttpSocket(options.address).post(options.route, line, options.key));
  }
  if (requests.empty()) throw UsageError("there are no requests in " + options.requests);
  return requests;
}

int replay(const ReplayOptions& options) {
  if (options.route.empty() == options.statement.empty()) throw UsageError("give either --route or --statement");
  const std::vector<std::string> requests = read_requests(options);
  const auto request = [&](std::uint64_t number) -> const std::string& {
    return requests[(options.first + number) % requests.size()];
  };
  const auto post = [&](HttpSocket& socket, std::uint64_t number) { socket.exchange(request(number)); };
  const auto execute = [&](pg::Connection& connection, std::uint64_t number) {
    connection.exec_prepared(options.statement, {request(number)});
  };
  const LoadResult result = options.route.empty() ? run_load<pg::Connection>(options.address, options.load, execute)
                                                  : run_load<HttpSocket>(options.address, options.load, post);
  fmt::print("{{\"per_second\": {:.1f}, \"latency\": {}}}\n", result.per_second(), result.latencies.json());
  return 0;
}

}  // namespace
}  // namespace freshet::bench

int main(int argc, char** argv) {
  using Need = freshet::Command::Need;
  freshet::bench::ReplayOptions options;
  freshet::CommandLine root("freshet-replay",
                            "Sends the searches of a file, and times them. Any failure ends the run.");
  root.option("FILE", options.requests, "A line for each search: its JSON body, or the statement's $1", Need::required)
      .option("--address", options.address, "ADDR:PORT, or with --statement a libpq string", Need::required)
      .option("--route", options.route, "Where to post the bodies")
      .option("--key", options.key, "Sent as a bearer token")
      .option("--statement", options.statement, "In place of --route: SQL to prepare")
      .option("--first", options.first, "The line to begin with, from 0")
      .option("--connections", options.load.connections, "How many ask at once")
      .option("--rate", options.load.rate, "Searches a second; 0 for as fast as they are answered")
      .option("--seconds", options.load.seconds, "How long to run")
      .option("--samples", options.load.samples, "Run on until there are this many, if --most-seconds will do")
      .option("--most-seconds", options.load.most_seconds, "The longest run")
      .action([&] { return freshet::bench::replay(options); });
  return root.run(argc, argv);
}
