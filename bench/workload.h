#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/runtime/time.h"
#include "common/schema/update.h"

namespace freshet::bench {

inline constexpr std::array<std::string_view, 5> kConditions{"new", "refurbished", "used", "worn", "parts"};

struct Listing {
  std::int64_t id = 0;
  std::string title;
  std::string category;
  std::string condition;
  std::string seller;
  std::int64_t price_cents = 0;
  WallTime ends_at;
  std::string status;  ///< "active" or "ended"
};

/// Every kind is filtered to `status = 'active'` and asks for ten hits.
enum class QueryKind {
  words,     ///< all of `text`, by relevance, with no total
  filtered,  ///< all of `text`, in `category` and the price range, cheapest first
  facets,    ///< as `words`, with the exact total and counts by category, condition and price (from 10, 50, 200)
  browse,    ///< `category`, ending soonest
  prefix,    ///< any listings with a word that starts with `text`
};
inline constexpr std::array<std::string_view, 5> kQueryKinds{"words", "filtered", "facets", "browse", "prefix"};

struct Query {
  QueryKind kind = QueryKind::words;
  std::string text;
  std::string category;
  std::int64_t min_cents = 0;     ///< inclusive
  std::int64_t max_cents = 0;     ///< inclusive
  std::string order = "ends_at";  ///< of `browse`
};

struct PriceChange {
  std::int64_t id = 0;
  std::int64_t price_cents = 0;
};

/// A marketplace in which each listing, query and price change follows from its number alone. Thread-safe.
class Workload {
 public:
  explicit Workload(std::int64_t listings);

  std::int64_t size() const { return size_; }
  /// Ids run from 1 to `size()`.
  Listing listing(std::int64_t id) const;
  /// Its words come from a listing, so nearly every query has a match.
  Query query(QueryKind kind, std::uint64_t number) const;
  PriceChange price_change(std::uint64_t number) const;

  /// One collection, `listings`, with an integer key and the fields of `Listing`.
  static Schema schema();
  static Update put(const Listing& listing);
  static Update patch(PriceChange change);

 private:
  std::vector<std::string_view> title_words(std::int64_t id, std::uint64_t category) const;

  std::int64_t size_;
  std::vector<std::string> vocabulary_;  ///< the commonest first
};

}  // namespace freshet::bench
