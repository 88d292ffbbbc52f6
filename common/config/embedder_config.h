#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "common/config/config.h"

namespace freshet {

/// `[embedders.NAME]`: a server that speaks OpenAI's embeddings API.
struct EmbedderConfig {
  /// `url` and `api_key` are read from here by those that call the server, so that no other program needs them in its
  /// environment. So are the worker's settings for retries.
  ConfigValue source;
  std::string name;
  std::string model;
  std::string query_prefix;
  std::string document_prefix;
  bool send_dimensions = false;  ///< ask the server to shorten its vectors to the field's size
  int batch = 0;                 ///< the most texts in a request
  std::chrono::milliseconds timeout{};
  std::chrono::milliseconds query_timeout{};  ///< how long a search waits for its vector
};

std::vector<EmbedderConfig> read_embedders(const Config& config);

/// The consumer whose events are the texts that wait for that embedder.
inline std::string embedder_consumer(const std::string& embedder) {
  return "embedders." + embedder;
}

}  // namespace freshet
