#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "searchnode/cluster/column_job.h"

namespace freshet::cluster {

class Keeper;

struct SearchTask {
  /// Reads the request. It is called again if the generation changes under the search.
  std::function<std::unique_ptr<query::Operation>(const query::Context&)> start;
  std::shared_ptr<const query::Scope> scope;
  bool keep_premises = false;
};

/// Something that an answer rests on: what a column said when it stood at `since`.
struct Premise {
  Column column{};
  query::ColumnRequestPtr request;
  Sequence since{};
};

struct SearchResult {
  std::unique_ptr<query::Operation> operation;  ///< complete, and ready to write
  query::Freshness freshness;
  std::shared_ptr<const Layout> layout;
  std::vector<Premise> premises;  ///< if the task asked for them
};

/// Takes an operation through its rounds, across the columns of one generation. `done` is called once, on the lane's
/// loop; where the only column is this node's and the request is cheap, before this function returns.
void run_search(const Keeper& keeper, Lane& lane, SearchTask task, std::function<void(Outcome<SearchResult>)> done);

}  // namespace freshet::cluster
