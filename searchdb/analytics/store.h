#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/pg/connection.h"

/// The totals of searches, in the search DB's schema `freshet_analytics`. Unlike the rest of the search DB it cannot be
/// made again, so it has a version of its own and outlives a change of the cluster's identity. All functions block and
/// throw `pg::Error`.
namespace freshet::searchdb {

inline constexpr int kAnalyticsVersion = 1;

/// 0 if there is no such schema. Throws `UsageError` if it is newer than this build.
int analytics_version(pg::Connection& search);
/// The script that makes the schema or brings it up to date; empty if nothing is due.
std::string pending_analytics_migration(pg::Connection& search);
/// It fails rather than drop anything that somebody else put there.
std::string_view analytics_uninstall_script();

/// What a node has counted of one collection on one day.
struct DayTotals {
  struct Query {
    std::string text;  ///< empty under `kOtherQueries`
    std::uint64_t searches = 0;
    std::uint64_t no_results = 0;
  };
  struct Clicks {
    std::uint64_t count = 0;
    std::uint64_t positions = 0;  ///< of them, those that stated one
    std::uint64_t position_sum = 0;
  };

  /// In place of the hash of a query that there was no room for.
  static constexpr std::uint64_t kOtherQueries = 0;
  /// Bucket n is for up to 2 ^ (n / 8) microseconds.
  static constexpr double kBucketsPerDoubling = 8;

  boost::unordered_flat_map<std::uint64_t, Query> queries;           ///< by hash
  std::map<std::pair<std::uint64_t, std::uint64_t>, Clicks> clicks;  ///< by the query's hash and the search's id
  std::vector<std::uint64_t> requests;                               ///< by bucket of latency
};

using Totals = std::map<std::pair<std::chrono::sys_days, std::string>, DayTotals>;

/// Adds them, and removes the days that are past `retention`, in one transaction. After an error, close the connection.
void add_totals(pg::Connection& search, const Totals& totals, std::chrono::days retention);

struct ReportRequest {
  static constexpr std::int64_t kMaxDays = 3660;
  static constexpr std::int64_t kMaxQueries = 10'000;

  std::string collection = {};  ///< empty: all
  std::string until = {};       ///< the last day, as it was written; empty: today
  std::int64_t days = 7;
  std::int64_t limit = 20;  ///< of each list of queries

  /// Throws `UsageError`, whose message begins with the name of the member that is wrong.
  void check() const;
};

/// A JSON object. Throws `UsageError` if the schema is not set up.
std::string read_report(pg::Connection& search, const ReportRequest& request);

struct PopularQuery {
  std::string text;
  std::uint64_t searches = 0;  ///< that found something
};

/// For each collection, the commonest queries of the last 30 days that have `least_searches`, ordered by their bytes.
using PopularQueries = std::map<std::string, std::vector<PopularQuery>, std::less<>>;
PopularQueries read_popular(pg::Connection& search, std::int64_t least_searches);

}  // namespace freshet::searchdb
