// Prints the workload, for whatever loads it into a database or a peer.

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "bench/workload.h"
#include "common/runtime/command_line.h"
#include "common/schema/decimal.h"

namespace freshet::bench {
namespace {

int print_listings(std::int64_t count) {
  const Workload workload(count);
  for (std::int64_t id = 1; id <= count; ++id) {
    const Listing listing = workload.listing(id);
    std::string price;
    append_decimal(price, listing.price_cents, 2);
    fmt::print("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", id, listing.title, listing.category, listing.condition,
               listing.seller, price, format_time(listing.ends_at), listing.status);
  }
  return 0;
}

int print_queries(std::int64_t listings, std::int64_t count) {
  const Workload workload(listings);
  for (std::size_t kind = 0; kind < kQueryKinds.size(); ++kind) {
    for (std::int64_t number = 0; number < count; ++number) {
      const Query query = workload.query(static_cast<QueryKind>(kind), number);
      fmt::print("{}\t{}\t{}\t{}\t{}\n", kQueryKinds.at(kind), query.text, query.category, query.min_cents,
                 query.max_cents);
    }
  }
  return 0;
}

}  // namespace

void add_workload(Command& root) {
  struct Sizes {
    std::int64_t listings = 1'000'000;
    std::int64_t queries = 0;
  };
  const auto sizes = std::make_shared<Sizes>();
  root.subcommand("workload", "Prints the listings, or queries on them, as tab-separated lines")
      .option("--listings", sizes->listings, "How many listings there are")
      .option("--queries", sizes->queries, "Print this many queries of each kind, in place of the listings")
      .action([sizes] {
        return sizes->queries > 0 ? print_queries(sizes->listings, sizes->queries) : print_listings(sizes->listings);
      });
}

}  // namespace freshet::bench
