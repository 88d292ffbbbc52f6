#pragma once

#include <map>
#include <memory>
#include <shared_mutex>
#include <string>

#include "common/embedding/query_embedder.h"
#include "searchnode/parse/query_vectors.h"

namespace freshet::cluster {

/// Those of this node's config. Thread-safe.
class Embedders {
 public:
  /// Throws `UsageError`.
  explicit Embedders(const std::vector<EmbedderConfig>& configs) { replace(configs); }

  /// One that is as it was keeps its cache. Searches that wait for another go by words. Throws `UsageError`, and then
  /// changes nothing.
  void replace(const std::vector<EmbedderConfig>& configs) {
    ByName wanted;
    for (const EmbedderConfig& config : configs) {
      Entry entry = find(config.name);
      std::string text = config.source.to_toml();
      if (entry.text != text) entry = {std::move(text), std::make_shared<QueryEmbedder>(config)};
      wanted.emplace(config.name, std::move(entry));
    }
    const std::unique_lock lock(mutex_);
    by_name_.swap(wanted);
  }

  /// As `QueryEmbedder::embed`.
  void embed(const parse::QueryVector& wanted, QueryEmbedder::Done done) const {
    // Held throughout, so that no event loop ends up joining the threads of one that was replaced.
    const std::shared_lock lock(mutex_);
    const auto found = by_name_.find(wanted.embedder);
    if (found == by_name_.end()) return done({nullptr, "this node's config lacks the field's embedder"});
    QueryEmbedder& embedder = *found->second.embedder;
    // Another model's vectors would find something, but nothing that is meant.
    if (embedder.config().model != wanted.model) {
      return done({nullptr, "this node's embedder has another model than the field was made with"});
    }
    embedder.embed(wanted.text, wanted.dimensions, std::move(done));
  }

 private:
  struct Entry {
    std::string text;  ///< its config, with variables filled in
    std::shared_ptr<QueryEmbedder> embedder;
  };
  using ByName = std::map<std::string, Entry>;

  Entry find(const std::string& name) const {
    const std::shared_lock lock(mutex_);
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? found->second : Entry{};
  }

  mutable std::shared_mutex mutex_;
  ByName by_name_;
};

}  // namespace freshet::cluster
