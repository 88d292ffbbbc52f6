#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/runtime/time.h"
#include "common/schema/schema.h"
#include "searchnode/execute/deadline.h"
#include "searchnode/parse/catalog.h"
#include "searchnode/parse/read_options.h"
#include "searchnode/query/messages.h"

namespace freshet::coordinate {

/// What the caller of an `Operation` states in the answer.
struct Freshness {
  WallTime as_of{};
  double lag_ms = 0;
  bool partial = false;
  std::optional<TimePoint> began;  ///< of the request

  /// Up to now, so that it includes the writing of the answer.
  double took_ms() const {
    return began ? std::chrono::duration<double, std::milli>(Clock::now() - *began).count() : 0;
  }
};

/// One request on its way to an answer, in rounds. It holds no socket, and is used by one thread at a
/// time.
///
///     while (const ColumnRequestPtr request = operation.next_request()) {
///       std::vector<ColumnResponsePtr> responses = /* from every column, by `serve` */;
///       operation.receive(responses, deadline);
///     }
///     operation.write(body, freshness, deadline);
///
/// A column's rounds may go to different replicas. Every method may throw `QueryError`.
class Operation {
 public:
  virtual ~Operation() = default;

  virtual const parse::ReadOptions& read_options() const = 0;
  /// What to ask of every column in this round. Null once the answer is complete.
  virtual ColumnRequestPtr next_request() = 0;
  /// Takes the round's responses, in any order, and empties them. A null one stands for a column that has no node.
  virtual void receive(std::span<const ColumnResponsePtr> responses, execute::Deadline deadline) = 0;
  /// Appends the JSON body. Equal results give equal bytes, but for the freshness.
  virtual void write(std::string& out, const Freshness& freshness, execute::Deadline deadline) const = 0;
};

}  // namespace freshet::coordinate
