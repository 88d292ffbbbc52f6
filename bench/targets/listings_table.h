#pragma once

#include <optional>

#include "bench/targets/target.h"
#include "common/pg/connection.h"

namespace freshet::bench {

/// The application's side: writes to the table `listings`. It connects when first used.
class ListingsTable {
 public:
  explicit ListingsTable(std::string url) : url_(std::move(url)) {}

  pg::Connection& connection();
  /// Each is one transaction, and gives its id.
  std::string insert(std::span<const Listing> listings);
  std::string set_prices(std::span<const PriceChange> changes);

 private:
  std::string url_;
  std::optional<pg::Connection> connection_;
};

/// A line of `COPY`'s text format.
std::string copy_line(const Listing& listing);

}  // namespace freshet::bench
