#include "common/config/embedder_config.h"

#include <algorithm>

namespace freshet {
namespace {

constexpr std::int64_t kMaxEmbedderBatch = 2048;

std::chrono::milliseconds read_embedder_timeout(const ConfigValue& value, std::chrono::milliseconds fallback) {
  const std::chrono::milliseconds timeout = value.duration(fallback);
  if (timeout > std::chrono::hours(1)) value.fail("must be at most 1h");
  return timeout;
}

EmbedderConfig read_embedder(const ConfigValue& value) {
  using namespace std::chrono_literals;
  value.allow_only({"url", "model", "api_key", "query_prefix", "document_prefix", "send_dimensions", "batch", "timeout",
                    "query_timeout", "concurrency", "lease", "max_attempts", "backoff", "max_backoff"});
  if (!value["url"]) value["url"].fail(R"(is missing; write one such as "http://127.0.0.1:8080/v1/embeddings")");
  if (value["model"].string().empty()) value["model"].fail("is empty");
  return {.source = value,
          .name = value.key(),
          .model = value["model"].string(),
          .query_prefix = value["query_prefix"].string(""),
          .document_prefix = value["document_prefix"].string(""),
          .send_dimensions = value["send_dimensions"].boolean(false),
          .batch = static_cast<int>(value["batch"].integer(1, kMaxEmbedderBatch, 32)),
          .timeout = read_embedder_timeout(value["timeout"], 30s),
          .query_timeout = read_embedder_timeout(value["query_timeout"], 500ms)};
}

}  // namespace

std::vector<EmbedderConfig> read_embedders(const Config& config) {
  std::vector<EmbedderConfig> embedders;
  std::ranges::transform(config["embedders"].members(), std::back_inserter(embedders), read_embedder);
  return embedders;
}

}  // namespace freshet
