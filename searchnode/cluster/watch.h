#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "searchnode/cluster/search.h"

namespace freshet::cluster {

inline constexpr std::string_view kWatchPath = "/internal/v1/watch";

/// A premise of a live search, and what has become of it. It belongs to one loop.
struct Watch {
  Premise premise;
  std::uint64_t id = 0;  ///< random: a peer remembers the request by it
  bool sent = false;
  bool touched = false;
};

/// Asks one of the column's nodes which of its premises may no longer hold, marks those as touched and moves the others
/// forward. `done` is called once, on the loop, with false if no node could say. While all goes well it asks the same
/// node, which remembers the requests.
void check_watches(Lane& lane, const std::shared_ptr<const Layout>& layout, Column column,
                   std::vector<std::shared_ptr<Watch>> watches, std::function<void(bool)> done);

/// The peer's side of that. It remembers requests for as long as they are asked about. Thread-safe.
class WatchServer {
 public:
  /// The reply to a call whose signature was checked; empty if this node cannot say. Throws `FormatError`.
  std::optional<std::string> answer(const Topology& topology, const std::string& bytes);

 private:
  using Requests = std::unordered_map<std::uint64_t, query::ColumnRequestPtr>;

  query::ColumnRequestPtr recall(std::uint64_t id, const std::string* bytes);

  std::mutex mutex_;
  Requests recent_;
  Requests older_;  ///< what is not asked about before the next turnover is forgotten
  TimePoint turned_at_{};
};

}  // namespace freshet::cluster
