#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "searchnode/cluster/guess.h"
#include "searchnode/cluster/seen_stats.h"
#include "searchnode/coordinate/operation.h"

namespace freshet::coordinate {

/// Spares an operation its rounds for term statistics. It answers them from what the columns said of the same words
/// before, and sends their tasks along with the first real round. If every column then gives the very statistics that
/// were guessed, that round counts. If not, the operation begins again with the true ones, which has cost no round. So
/// the answer never depends on a guess. It holds no socket, and is used by one thread at a time.
class Speculation {
 public:
  /// Makes the operation anew, exactly as it was made first.
  using Start = std::function<std::unique_ptr<Operation>()>;

  /// `seen`, `generation` and `operation` must outlive it. It may replace the operation.
  Speculation(cluster::SeenStats& seen, const Generation& generation, std::unique_ptr<Operation>& operation,
              Start start)
      : seen_(seen), generation_(generation), operation_(operation), start_(std::move(start)) {}

  /// As the operation's `receive` and `next_request`. The responses are in the order of the columns, and at first there
  /// are none.
  ColumnRequestPtr advance(std::span<const ColumnResponsePtr> responses, execute::Deadline deadline);
  /// What goes to a column with the request that was returned last.
  cluster::Guess guess_for(Column column) const;

 private:
  ColumnRequestPtr begin();
  /// Gives false if not all of `asked_` can be guessed.
  bool guess_round();
  bool is_confirmed(std::span<const ColumnResponsePtr> responses) const;
  void begin_again(std::span<const ColumnResponsePtr> responses, execute::Deadline deadline);
  void learn_and_receive(std::span<const ColumnResponsePtr> responses, execute::Deadline deadline);
  void start_over();

  cluster::SeenStats& seen_;
  const Generation& generation_;
  std::unique_ptr<Operation>& operation_;
  Start start_;
  ColumnRequestPtr asked_;                        ///< what the operation waits for
  std::vector<ColumnRequestPtr> rounds_;          ///< those that were guessed, and are not confirmed yet
  std::vector<std::vector<TaskResult>> guessed_;  ///< for each column, its replies in all of them
};

}  // namespace freshet::coordinate
