#pragma once

#include <span>
#include <stdexcept>

#include "common/config/embedder_config.h"
#include "common/http/web_client.h"
#include "common/runtime/time.h"

namespace freshet {

using Embedding = std::vector<float>;

/// `what()` may quote the server, and so is for operators alone.
class EmbeddingError : public std::runtime_error {
 public:
  enum class Kind {
    failed,        ///< no answer, a wrong one, or an error
    refused,       ///< the server works, but does not take these texts
    rate_limited,  ///< it wants to be left alone, for `retry_after` if that is not 0
  };

  explicit EmbeddingError(const std::string& problem, Kind kind = Kind::failed, std::chrono::seconds retry_after = {})
      : std::runtime_error(problem), kind_(kind), retry_after_(retry_after) {}

  Kind kind() const { return kind_; }
  std::chrono::seconds retry_after() const { return retry_after_; }

 private:
  Kind kind_;
  std::chrono::seconds retry_after_;
};

/// The vectors of an answer, in the order of the texts. Throws `EmbeddingError` unless it has exactly one for each of
/// `count` texts, of `dimensions` finite numbers that are not all 0.
std::vector<Embedding> parse_embeddings(std::string_view body, std::size_t count, std::size_t dimensions);

/// Calls an embedder, keeping its connection. Not thread-safe.
class EmbeddingsClient {
 public:
  /// Throws `UsageError` for a wrong `url` or `api_key`.
  explicit EmbeddingsClient(const EmbedderConfig& config);

  /// A vector for each text, to which it adds no prefix. Throws `EmbeddingError`, or what `heartbeat` throws, which it
  /// calls at least every 50 ms.
  std::vector<Embedding> embed(std::span<const std::string> texts, std::size_t dimensions, Duration timeout,
                               const std::function<void()>& heartbeat);

 private:
  std::string request_body(std::span<const std::string> texts, std::size_t dimensions) const;

  std::string url_;
  std::vector<std::string> headers_;
  std::string model_;
  bool send_dimensions_;
  http::WebClient web_;
};

}  // namespace freshet
