#pragma once

#include <map>
#include <string>

#include "common/embedding/query_embedder.h"
#include "searchnode/parse/query_vectors.h"

namespace freshet::cluster {

/// Those of this node's config. Thread-safe.
class Embedders {
 public:
  /// Throws `UsageError`.
  explicit Embedders(const std::vector<EmbedderConfig>& configs) {
    for (const EmbedderConfig& embedder : configs) by_name_.try_emplace(embedder.name, embedder);
  }

  /// As `QueryEmbedder::embed`.
  void embed(const parse::QueryVector& wanted, QueryEmbedder::Done done) {
    const auto found = by_name_.find(wanted.embedder);
    if (found == by_name_.end()) return done({nullptr, "this node's config lacks the field's embedder"});
    // Another model's vectors would find something, but nothing that is meant.
    if (found->second.config().model != wanted.model) {
      return done({nullptr, "this node's embedder has another model than the field was made with"});
    }
    found->second.embed(wanted.text, wanted.dimensions, std::move(done));
  }

 private:
  std::map<std::string, QueryEmbedder> by_name_;
};

}  // namespace freshet::cluster
