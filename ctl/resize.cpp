#include <fmt/core.h>

#include "common/config/cluster_config.h"
#include "common/pg/connection.h"
#include "common/runtime/error.h"
#include "ctl/commands.h"
#include "searchdb/generations.h"
#include "searchdb/migrations.h"

namespace freshet::ctl {
namespace {

std::uint32_t served_columns(const Config& config) {
  pg::Connection search(config.searchdb_url(), {"freshetctl"});
  if (!searchdb::read_identity(search)) throw UsageError(searchdb::not_set_up(search));
  const std::vector<searchdb::StoredGeneration> live = searchdb::live_generations(search);
  if (live.empty()) throw UsageError("there is nothing to resize yet; run `freshetctl init`");
  return live.front().generation.columns;
}

}  // namespace

int resize(const Config& config) {
  const std::uint32_t wanted = read_cluster(config).columns;
  const std::uint32_t served = served_columns(config);
  if (wanted == served) {
    fmt::print("The number of columns stays at {}.\n", served);
    return 0;
  }
  // New columns' nodes become ready only once there is a build for them to load, and old columns' nodes are needed
  // until the build is served.
  ReindexOptions options;
  options.no_wait = wanted > served;
  const int outcome = reindex(config, options);
  if (outcome != 0) return outcome;
  if (wanted > served) {
    fmt::print("Start the nodes from column {} on. Searches switch once they are ready.\n", served);
  } else {
    fmt::print("The nodes from column {} on may be stopped.\n", wanted);
  }
  return 0;
}

}  // namespace freshet::ctl
