#pragma once

#include <memory>
#include <vector>

#include "common/runtime/time.h"
#include "common/schema/settings.h"
#include "searchnode/parse/query_vectors.h"
#include "searchnode/parse/scope.h"

namespace freshet::analytics {
struct Analytics;
}

namespace freshet::parse {

struct PreparedCollection;
struct SideRows;

/// A generation, with what is worked out once for all its requests. Immutable, so shared between threads.
class Catalog {
 public:
  explicit Catalog(Generation generation, std::vector<EarlierSettings> earlier = {});
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;
  ~Catalog();

  const Generation& generation() const { return generation_; }
  /// Whether it has these settings already.
  bool is_of(const Generation& generation, const std::vector<EarlierSettings>& earlier) const {
    return generation.schema == generation_.schema && earlier == earlier_;
  }
  const PreparedCollection& prepared(CollectionIndex collection) const { return *prepared_[collection]; }
  /// The places of its synonyms and rules in the schema.
  const std::vector<CollectionIndex>& side_tables(CollectionIndex collection) const { return side_tables_[collection]; }

  /// Throws `QueryError`, with the full cause, if one of the scope's filters does not fit one of its collections. That
  /// is for the operator's log: a request under such a scope is refused without the cause.
  void check(const Scope& scope) const;

 private:
  Generation generation_;
  std::vector<EarlierSettings> earlier_;
  std::vector<std::unique_ptr<const PreparedCollection>> prepared_;
  std::vector<std::vector<CollectionIndex>> side_tables_;
};

/// What the node that takes a request knows of it.
struct RequestContext {
  std::shared_ptr<const Catalog> catalog;
  std::shared_ptr<const Scope> scope;                   ///< null sees everything
  WallTime now{};                                       ///< for `now()` and for expiry, in every column
  freshet::analytics::Analytics* analytics = nullptr;   ///< null where searches are not counted
  std::shared_ptr<const SideRows> side_rows = nullptr;  ///< null has no synonyms or rules from tables
  QueryVectors* vectors = nullptr;                      ///< null where nothing can be embedded
};

}  // namespace freshet::parse
