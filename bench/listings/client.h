#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "bench/load/http_socket.h"
#include "bench/workload.h"
#include "common/pg/connection.h"

namespace freshet::bench {

struct Addresses {
  std::string node = "127.0.0.1:7480";
  std::string database;  ///< a libpq string
};

/// The application's side: it writes to the table `listings`, and searches on a node. It connects when first used,
/// blocks, and throws on any failure.
class ListingsClient {
 public:
  explicit ListingsClient(const Addresses& addresses) : node_(addresses.node), url_(addresses.database) {}

  /// Separate from `search`, so that a run can write its requests beforehand.
  std::string request_for(const Query& query) const;
  /// Gives the answer, valid until the next search.
  std::string_view search(const std::string& request) { return node_.exchange(request); }

  /// Each is one transaction.
  void insert(std::span<const Listing> listings);
  void set_prices(std::span<const PriceChange> changes);
  /// Whether a search that waits for the last `set_prices` finds the listing at that price.
  bool shows(PriceChange change);

 private:
  pg::Connection& connection();

  HttpSocket node_;
  std::string url_;
  std::optional<pg::Connection> connection_;
  std::string xid_;
};

/// A line of `COPY`'s text format.
std::string copy_line(const Listing& listing);
/// `12.50`
std::string price_text(std::int64_t cents);

}  // namespace freshet::bench
