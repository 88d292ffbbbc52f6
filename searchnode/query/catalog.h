#pragma once

#include <memory>
#include <vector>

#include "common/schema/schema.h"
#include "searchnode/query/scope.h"

namespace freshet::query {

struct PreparedCollection;

/// A generation, with what is worked out once for all its requests. Immutable, so shared between threads.
class Catalog {
 public:
  explicit Catalog(Generation generation);
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;
  ~Catalog();

  const Generation& generation() const { return generation_; }
  const PreparedCollection& prepared(CollectionIndex collection) const { return *prepared_[collection]; }

  /// Throws `QueryError`, with the full cause, if one of the scope's filters does not fit one of its collections. That
  /// is for the operator's log: a request under such a scope is refused without the cause.
  void check(const Scope& scope) const;

 private:
  Generation generation_;
  std::vector<std::unique_ptr<const PreparedCollection>> prepared_;
};

}  // namespace freshet::query
