#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "searchnode/cluster/column_job.h"
#include "searchnode/cluster/supervisor.h"
#include "searchnode/coordinate/operation.h"

namespace freshet::coordinate {

struct ScatterTask {
  /// Reads the request. It is called again if the generation changes under the search, and after a wrong guess of term
  /// statistics; the latter on any thread.
  std::function<std::unique_ptr<Operation>(parse::RequestContext)> start;
  std::shared_ptr<const parse::Scope> scope;
  /// Gets its deadline from the request. Cancelling it ends the search with a failure.
  std::shared_ptr<execute::Budget> budget;
  bool keep_dependencies = false;
  bool is_refresh = false;  ///< nobody has just asked for it, so there is no "now" to be after
};

/// Something that an answer rests on: what a column said when it stood at `since`.
struct Dependency {
  Column column{};
  ColumnRequestPtr request;
  Sequence since{};
};

struct Gathered {
  std::string body;  ///< all that the budget still counts
  parse::ReadOptions read_options;
  Freshness freshness;
  bool lacks_embedding = false;
  std::shared_ptr<const cluster::Layout> layout;
  std::vector<Dependency> dependencies;  ///< if the task asked for them
  bool has_timed_rules = false;          ///< likewise
};

/// Takes an operation through its rounds, across the columns of one generation. `done` is called once, on the reactor's
/// loop; where the only column is this node's and the request is cheap, before this function returns.
void scatter_gather(const cluster::Supervisor& supervisor, cluster::Reactor& reactor, ScatterTask task,
                    std::function<void(Outcome<Gathered>)> done);

}  // namespace freshet::coordinate
