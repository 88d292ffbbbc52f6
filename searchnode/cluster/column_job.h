#pragma once

#include <functional>
#include <memory>

#include "common/http/client.h"
#include "searchnode/cluster/slow_lane.h"
#include "searchnode/cluster/topology.h"
#include "searchnode/query/operation.h"

namespace freshet::cluster {

/// What a search works with on one event loop.
struct Lane {
  Lane(http::Loop& own_loop, SlowLane& slow_lane) : loop(own_loop), client(own_loop), slow(slow_lane) {}

  http::Loop& loop;
  http::Client client;
  SlowLane& slow;        ///< shared by all lanes
  std::size_t turn = 0;  ///< counts searches, to take replicas in turn
};

/// One round's request to one column.
struct ColumnJob {
  std::shared_ptr<const Layout> layout;
  Column column{};
  query::ColumnRequestPtr request;
  Need need;
  TimePoint deadline{};
};

struct ColumnAnswer {
  query::ColumnResponsePtr response;
  WallTime as_of{};
  std::chrono::microseconds lag{};  ///< when the column was read
  Sequence next{};                  ///< of the view that was read
};

/// Called once, on the lane's loop, and perhaps before the function that takes it returns.
using OnAnswer = std::function<void(Outcome<ColumnAnswer>)>;

}  // namespace freshet::cluster
