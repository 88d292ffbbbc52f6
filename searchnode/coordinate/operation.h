#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/runtime/time.h"
#include "common/schema/schema.h"
#include "searchnode/parse/catalog.h"
#include "searchnode/parse/read_options.h"
#include "searchnode/query/messages.h"

namespace freshet::coordinate {

/// What the caller of an `Operation` states in the answer.
struct Freshness {
  WallTime as_of{};
  double lag_ms = 0;
  double took_ms = 0;
  bool partial = false;
};

/// One request on its way to an answer, in rounds. It holds no socket and no clock, and is used by one thread at a
/// time.
///
///     while (const ColumnRequestPtr request = operation.next_request()) {
///       std::vector<ColumnResponsePtr> responses = /* from every column, by `serve` */;
///       operation.receive(responses);
///     }
///     operation.write(body, freshness);
///
/// A column's rounds may go to different replicas. Every method may throw `QueryError`.
class Operation {
 public:
  virtual ~Operation() = default;

  virtual const parse::ReadOptions& read_options() const = 0;
  /// What to ask of every column in this round. Null once the answer is complete.
  virtual ColumnRequestPtr next_request() = 0;
  /// Takes the round's responses, in any order, and empties them. A null one stands for a column that has no node.
  virtual void receive(std::span<const ColumnResponsePtr> responses) = 0;
  /// Appends the JSON body. Equal results and equal freshness give equal bytes. May be called again.
  virtual void write(std::string& out, const Freshness& freshness) const = 0;
};

}  // namespace freshet::coordinate
