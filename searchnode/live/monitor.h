#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <map>
#include "searchnode/coordinate/scatter.h"
#include "searchnode/live/change_log.h"

namespace freshet::live {

inline constexpr std::string_view kWatchPath = "/internal/v1/watch";

/// A dependency of a live search, and what has become of it. It belongs to one loop.
struct MonitoredRequest {
  coordinate::Dependency dependency;
  std::uint64_t id = 0;  ///< random: a peer remembers the request by it
  bool sent = false;
  bool touched = false;
};

/// Tells which responses recent updates may have changed, for this node's live searches and those of its peers. It
/// remembers a peer's requests for as long as they are asked about. Thread-safe.
class Monitor {
 public:
  /// Asks one of the column's nodes which dependencies may no longer hold, marks those as touched and moves the others
  /// forward. `done` is called once, on the loop, with false if no node could say. While all goes well it asks the same
  /// node, which remembers the requests.
  void check(cluster::Reactor& reactor, const std::shared_ptr<const cluster::Layout>& layout, Column column,
             std::vector<std::shared_ptr<MonitoredRequest>> watches, std::function<void(bool)> done);
  /// The reply to a call whose signature was checked; empty if this node cannot say. Throws `FormatError`.
  std::optional<std::string> answer(const cluster::Topology& topology, const std::string& bytes);
  /// Frees the changes that nobody has asked about lately. Call it now and then.
  void sweep();

 private:
  using Requests = std::unordered_map<std::uint64_t, ColumnRequestPtr>;

  /// Empty if the replica does not answer.
  std::optional<RecentChanges> recent_changes(const replica::Replica& replica);
  ColumnRequestPtr recall(std::uint64_t id, const std::string* bytes);

  std::mutex changes_mutex_;
  std::map<GenerationId, ChangeLog> changes_;

  std::mutex mutex_;  ///< guards the rest
  Requests recent_;
  Requests older_;  ///< what is not asked about before the next turnover is forgotten
  TimePoint turned_at_{};
};

}  // namespace freshet::live
