#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <variant>
#include <vector>

#include "common/schema/update.h"

/// A small, random marketplace, kept in the plainest form beside the updates that describe it.
namespace freshet::testing {

using Atom = std::variant<double, std::string>;
/// Null, or the values of a field: one, unless it is an array. A title is its words.
using Cell = std::optional<std::vector<Atom>>;
/// By the name that a request uses, with `_id` and `specifics.size`.
using Row = std::map<std::string, Cell>;
using Rows = std::map<std::int64_t, Row>;

/// In seconds since 1970. Some listings have expired by then.
inline constexpr double kMarketNow = 1000;

class Dice {
 public:
  explicit Dice(std::uint32_t seed) : random_(seed) {}

  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }
  bool one_in(int times) { return below(times) == 0; }
  std::string one_of(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }
  /// A value that the field may have.
  Atom value_of(const std::string& field);

 private:
  std::mt19937 random_;
};

Collection market_collection();
Update put_of(std::int64_t id, const Row& row);

/// Inserts, rewrites, bids on and deletes rows with ids in [first, last), and returns the updates that say so.
std::vector<Update> churn(Rows& rows, Dice& dice, int changes, int first, int last);

}  // namespace freshet::testing
