#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "common/config/config.h"
#include "searchnode/execute/budget.h"
#include "searchnode/parse/scope.h"

namespace freshet::api {

/// `[http]`
struct HttpConfig {
  std::vector<std::string> cors_origins;  ///< as browsers send them, or `*`
  std::size_t max_connections = 10'000;
  std::size_t max_pending = 4096;  ///< searches that are begun and not answered, those that demand freshness aside
  std::size_t max_live = 4096;     ///< subscribers to live searches
  std::chrono::milliseconds max_queue_time{1000};  ///< that a search may wait for a busy thread
  execute::Capacity::Limits limits;
  std::string tls_cert;  ///< both empty, or both paths
  std::string tls_key;

  bool operator==(const HttpConfig&) const = default;
};

/// `[keys.NAME]`
struct KeyConfig {
  std::string name;
  std::string secret;
  std::string audience;  ///< that its tokens must name, unless empty
  parse::Scope scope;
  bool admin = false;

  bool operator==(const KeyConfig&) const = default;
};

/// What the config leaves out is as in `http`.
HttpConfig read_http(const Config& config, HttpConfig http = {});
std::vector<KeyConfig> read_keys(const Config& config);

}  // namespace freshet::api
