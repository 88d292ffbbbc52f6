#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "common/runtime/time.h"

namespace freshet::analytics {

/// A search as it is counted.
struct CountedSearch {
  std::string collection;
  std::string typed;  ///< a `typed_form`
  std::chrono::sys_days day{};
  TimePoint at{};
  bool found = false;
  bool as_you_type = false;
  std::uint64_t visitor = 0;  ///< a hash of what the client calls its user, or 0. It is never stored.
};

/// Makes one search of the requests that its keystrokes send: a search waits a moment, and is dropped if another goes
/// on from it. It need not know who typed, since each request takes the place of at most one: of two shoppers who pass
/// through `lamp`, one who stops there still counts. It holds no clock, and is not thread-safe.
class KeystrokeFilter {
 public:
  static constexpr std::chrono::seconds kPause{3};
  static constexpr std::size_t kMaxWaiting = 100'000;

  /// `settled` gets each search that counts.
  explicit KeystrokeFilter(std::function<void(const CountedSearch&)> settled) : settled_(std::move(settled)) {}

  /// In the order of their times. `typed` is not empty.
  void add(CountedSearch search);
  /// Lets go of those that nothing has followed for `kPause`.
  void settle(TimePoint now);
  void settle_all();

 private:
  /// From a hash of keystrokes to the number of the newest search with it. Numbers count from 1.
  using Chains = boost::unordered_flat_map<std::uint64_t, std::uint64_t>;

  struct Link {
    std::uint64_t hash = 0;
    std::uint64_t older = 0;  ///< the number of the next search with this hash
  };
  struct Waiting {
    CountedSearch search;
    Link whole = {};    ///< by all of its keystrokes
    Link but_one = {};  ///< by all but the last
    bool is_typing = false;
    bool is_replaced = false;
  };

  /// Null if none with that hash still waits.
  Waiting* newest(Chains& chains, Link Waiting::* link, std::uint64_t hash);
  /// `hashes_` are those of the search's beginnings.
  Waiting* predecessor_of(const CountedSearch& search);
  void settle_oldest();

  std::function<void(const CountedSearch&)> settled_;
  std::deque<Waiting> waiting_;
  std::uint64_t first_number_ = 1;
  Chains by_whole_;
  Chains by_but_one_;
  std::vector<std::uint64_t> hashes_;  ///< after no keystroke, after one, and so on
};

}  // namespace freshet::analytics
