#pragma once

#include <functional>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

#include "searchnode/coordinate/scatter.h"
#include "searchnode/live/monitor.h"
#include "searchnode/live/watch_list.h"

namespace freshet::pb {
class WatchReply;
}

namespace freshet::live {

/// Has one column of one generation watch the dependencies of this node's live searches. For as long as there are any,
/// it keeps a call open to the `Monitor` of one of the column's nodes, which may be this one. It belongs to a loop.
class ColumnWatcher : public std::enable_shared_from_this<ColumnWatcher> {
 public:
  struct Parts {
    const cluster::Supervisor& supervisor;
    cluster::Reactor& reactor;
    Monitor& monitor;
    /// Takes what a call found, or null if no node could say. Returns how long to rest before the next call.
    std::function<Duration(const Verdicts*)> report;
  };

  ColumnWatcher(Parts parts, GenerationId generation, Column column);

  void add(WatchId id, const coordinate::Dependency& dependency);
  void remove(WatchId id);

 private:
  struct Watch {
    ColumnRequestPtr request;
    Sequence since{};
    bool sent = false;  ///< the node has the request
  };

  void call_after(Duration rest);
  void call();
  std::string encode_call();
  void take(const std::optional<std::string>& bytes);
  Verdicts read_reply(const pb::WatchReply& reply);
  void begin_session();

  Parts parts_;
  const GenerationId generation_;
  const Column column_;
  std::unordered_map<WatchId, Watch> watches_;
  std::set<WatchId> unkept_;      ///< those that the session lacks
  std::vector<WatchId> dropped_;  ///< those that it has, and should not
  std::vector<WatchId> asked_;    ///< the entries of the open call
  std::shared_ptr<cluster::Peer> peer_;
  std::uint64_t session_ = 0;
  std::uint64_t serial_ = 0;
  Sequence vouched_{};  ///< the session's watches hold up to here
  bool running_ = false;
  http::Timer timer_;
};

}  // namespace freshet::live
