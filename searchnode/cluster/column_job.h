#pragma once

#include <functional>
#include <memory>

#include "common/http/peer_client.h"
#include "searchnode/cluster/guess.h"
#include "searchnode/cluster/search_pool.h"
#include "searchnode/cluster/topology.h"
#include "searchnode/query/messages.h"

namespace freshet::cluster {

class Embedders;

/// What a search works with on one event loop.
struct Reactor {
  Reactor(http::Loop& own_loop, SearchPool& search_pool, execute::Capacity& node_capacity, Embedders& node_embedders,
          bool encrypt)
      : loop(own_loop),
        client(own_loop, encrypt),
        pool(search_pool),
        capacity(node_capacity),
        embedders(node_embedders) {}

  http::Loop& loop;
  http::PeerClient client;
  // These three are shared by all reactors.
  SearchPool& pool;
  execute::Capacity& capacity;
  Embedders& embedders;
  std::size_t turn = 0;  ///< counts searches, to take replicas in turn
};

/// One round's request to one column.
struct ColumnJob {
  std::shared_ptr<const Layout> layout;
  Column column{};
  ColumnRequestPtr request;
  replica::Need need;
  std::shared_ptr<execute::Budget> budget;
  Guess guess = {};
};

struct ColumnAnswer {
  ColumnResponsePtr response;
  WallTime as_of{};
  std::chrono::microseconds lag{};  ///< when the column was read
  Sequence next{};                  ///< of the view that was read
};

/// Called once, on the reactor's loop, and perhaps before the function that takes it returns.
using OnAnswer = std::function<void(Outcome<ColumnAnswer>)>;

}  // namespace freshet::cluster
