#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "common/http/loop.h"
#include "searchnode/cluster/topology.h"
#include "searchnode/live/change_log.h"

namespace freshet::pb {
class WatchCall;
}

namespace freshet::live {

inline constexpr std::string_view kWatchPath = "/internal/v1/watch";

/// Tells which responses of this node's column recent updates may have changed. It answers the `ColumnWatcher`s of
/// this node and of its peers, and remembers their requests for as long as they call. Thread-safe.
class Monitor {
 public:
  /// Takes the reply, which is empty if this node cannot say.
  using Done = std::function<void(std::optional<std::string>)>;

  /// For a call that was admitted. `done` is called on `loop`: at once if updates have come since the last
  /// call, and otherwise with the next one, or after a moment. Throws `FormatError`.
  void answer(http::Loop& loop, const cluster::Topology& topology, const std::string& bytes, Done done);
  /// Frees the changes and the sessions that nobody has asked about lately. Call it now and then.
  void sweep();

 private:
  struct Session;
  using Requests = std::unordered_map<std::uint64_t, ColumnRequestPtr>;

  /// Empty if the replica does not answer.
  std::optional<RecentChanges> recent_changes(const replica::Replica& replica);
  /// Null if the call is not the next of its session.
  std::shared_ptr<Session> continue_session(const pb::WatchCall& call);
  std::string answer_without_session(const pb::WatchCall& call, const RecentChanges& changes);
  ColumnRequestPtr recall(std::uint64_t id, const std::string* bytes);

  std::mutex changes_mutex_;
  std::map<GenerationId, ChangeLog> changes_;

  std::mutex mutex_;  ///< guards the rest
  std::unordered_map<std::uint64_t, std::shared_ptr<Session>> sessions_;
  // The requests of callers without a session. What is not asked about before the next turnover is forgotten.
  Requests recent_;
  Requests older_;
  TimePoint turned_at_{};
};

}  // namespace freshet::live
