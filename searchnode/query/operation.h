#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/runtime/time.h"
#include "common/schema/schema.h"
#include "searchnode/query/catalog.h"
#include "searchnode/query/scope.h"

namespace freshet::query {

/// What an operation asks of a column, and the answer. See `exchange/serve.h` for what can be done with them.
struct ColumnRequest;
struct ColumnResponse;
using ColumnRequestPtr = std::shared_ptr<const ColumnRequest>;
using ColumnResponsePtr = std::shared_ptr<ColumnResponse>;

/// What the node that takes a request knows of it.
struct Context {
  std::shared_ptr<const Catalog> catalog;
  std::shared_ptr<const Scope> scope;  ///< null sees everything
  WallTime now{};                      ///< for `now()` and for expiry, in every column
};

/// What a request demands of the columns that answer it. The caller of an `Operation` enforces it.
struct Demands {
  std::vector<CollectionIndex> collections;  ///< those that it reads
  std::vector<Xid> after_xids;               ///< more than one only where several searches come together
  std::optional<std::chrono::milliseconds> max_lag;
  std::chrono::milliseconds timeout{2000};
  bool allow_partial = false;
  std::optional<Column> only_column;  ///< if set, no other is asked
};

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

  virtual const Demands& demands() const = 0;
  /// What to ask of every column in this round. Null once the answer is complete.
  virtual ColumnRequestPtr next_request() = 0;
  /// Takes the round's responses, in any order, and empties them. A null one stands for a column that has no node.
  virtual void receive(std::span<const ColumnResponsePtr> responses) = 0;
  /// Appends the JSON body. Equal results and equal freshness give equal bytes. May be called again.
  virtual void write(std::string& out, const Freshness& freshness) const = 0;
};

}  // namespace freshet::query
