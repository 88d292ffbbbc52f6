#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "searchdb/settings.h"
#include "searchnode/api/config.h"

namespace freshet::api {

/// The `[http]` and `[keys]` of a node: what its own file has, over what `freshetctl apply` has stored. A node whose
/// file has had keys takes no others. Thread-safe.
class NodeSettings {
 public:
  /// What puts them in force. All are called with a lock held.
  struct Hooks {
    std::function<void(const HttpConfig&)> on_http;  ///< may refuse it with `UsageError`
    std::function<void(std::vector<KeyConfig>)> on_keys;
    std::function<void(const Config&)> on_file;  ///< for what only that has; may refuse it likewise
  };

  /// Throws `UsageError`.
  NodeSettings(std::string config_path, Config own);

  /// The reference stays valid.
  const HttpConfig& http() const { return *http_.load(std::memory_order_acquire); }
  std::vector<KeyConfig> own_keys() const;

  /// Reads the file again, and takes `stored` unless it is null. What cannot be used is logged, and leaves in force
  /// what was.
  void update(const searchdb::Settings* stored, const Hooks& hooks);

  /// For `freshetctl apply`.
  struct Status {
    std::uint64_t revision = 0;
    bool has_own_keys = false;
    std::vector<std::string> overridden;  ///< the stored sections that its own file makes different
    std::string problem;
  };
  Status status() const;

 private:
  void read_own(Config own);
  void attempt(const std::function<void()>& step);

  const std::string config_path_;
  mutable std::mutex mutex_;  ///< guards all but `http_`
  Config own_;
  std::vector<KeyConfig> own_keys_;
  HttpConfig stored_http_;
  std::vector<KeyConfig> stored_keys_;
  std::string stored_problem_;
  Status status_;
  std::deque<HttpConfig> versions_;  ///< each that has been in force, which a request may still be reading
  std::atomic<const HttpConfig*> http_;
};

}  // namespace freshet::api
