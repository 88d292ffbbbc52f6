#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bench/workload.h"

namespace freshet::bench {

/// What a system found, in terms that all of them share.
struct Answer {
  std::vector<std::int64_t> ids;
  std::int64_t total = 0;
  /// By category and condition, whose names never collide, and by the price in cents at which a range starts.
  std::map<std::string, std::int64_t> counts;
};

/// A client of a system under test. It has connections of its own, blocks, and throws on any failure.
class Target {
 public:
  virtual ~Target() = default;

  /// Separate from `search`, so that a run can write its requests beforehand.
  virtual std::string request_for(const Query& query) const = 0;
  /// Reads the whole answer, but parses it only if `answer` is given.
  virtual void search(const std::string& request, Answer* answer) = 0;

  virtual void insert(std::span<const Listing> listings) = 0;
  virtual void finish_inserting() {}
  /// With `urgent`, the system is asked to make the change searchable at once, where it needs asking.
  virtual void set_prices(std::span<const PriceChange> changes, bool urgent) = 0;
  /// Whether a search finds the listing at that price. It may wait for this client's last write.
  virtual bool shows(PriceChange change) = 0;
};

struct TargetAddress {
  std::string system = "freshet";
  std::string address = "127.0.0.1:7480";  ///< of a node or a peer's server
  std::string database;                    ///< a libpq string, for Freshet's primary and PostgreSQL itself
};

std::unique_ptr<Target> connect_freshet(const TargetAddress& where);
std::unique_ptr<Target> connect_opensearch(const TargetAddress& where);
std::unique_ptr<Target> connect_postgres(const TargetAddress& where);
std::unique_ptr<Target> connect_sphinx(const TargetAddress& where);
/// By `where.system`. Throws `UsageError`.
std::unique_ptr<Target> connect(const TargetAddress& where);

/// `12.50`
std::string price_text(std::int64_t cents);

}  // namespace freshet::bench
