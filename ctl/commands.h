#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/config/config.h"

/// The subcommands of `freshetctl` that concern search. Each prints its outcome and returns the exit code.
namespace freshet::ctl {

/// How long a command goes on trying for the locks that DDL on the application's tables needs.
inline constexpr std::int64_t kDefaultLockWaitSeconds = 60;

struct InitOptions {
  bool dry_run = false;
  bool check = false;
  bool take_over = false;
  bool allow_publication = false;
  std::vector<std::string> grant;
  std::int64_t lock_wait_s = kDefaultLockWaitSeconds;
};
int init(const Config& config, const InitOptions& options);

struct ApplyOptions {
  bool dry_run = false;
  bool no_wait = false;
  std::vector<std::string> grant;
  std::int64_t lock_wait_s = kDefaultLockWaitSeconds;
  std::int64_t timeout_s = 30;  ///< for the nodes to take the settings
};
int apply(const Config& config, const ApplyOptions& options);

struct ReindexOptions {
  bool no_wait = false;
  bool cancel = false;
  std::int64_t lock_wait_s = kDefaultLockWaitSeconds;
};
int reindex(const Config& config, const ReindexOptions& options);

/// Returns once the nodes of new columns may be started, or those of old ones stopped.
int resize(const Config& config);

struct UninstallOptions {
  bool dry_run = false;
  std::int64_t lock_wait_s = kDefaultLockWaitSeconds;
};
int uninstall(const Config& config, const UninstallOptions& options);

struct VerifyOptions {
  bool repair = false;
  bool strict = false;          ///< rows that cannot be indexed are a failure too
  std::int64_t timeout_s = 60;  ///< for a node to catch up
};
int verify(const Config& config, const VerifyOptions& options);

struct StatusOptions {
  bool json = false;
  bool check = false;
};
int status(const Config& config, const StatusOptions& options);

/// With `follow`, the collection takes in the table's parents and children.
int scaffold(const std::string& url, const std::string& table, bool follow);

/// Deletes the stored vectors of texts that no document of a live generation has.
int prune_embeddings(const Config& config, bool dry_run);

/// Prints each collection's document type in `language`: typescript or python.
int types(const Config& config, const std::string& language);

}  // namespace freshet::ctl
