#include "searchdb/sync.h"

#include <fmt/core.h>

#include <sstream>

namespace freshet::searchdb {
namespace {

constexpr std::chrono::seconds kSyncKept{5};
constexpr std::size_t kMaxSyncingNodes = 4096;
constexpr int kSyncVersion = 1;

}  // namespace

void send_sync(pg::Connection& search, Sync sync) {
  search.exec("select pg_notify('freshet_sync', $1), set_config('synchronous_commit', 'off', true)",
              {fmt::format("{} {} {}", kSyncVersion, sync.node, sync.number)});
}

SyncListener::SyncListener(pg::Connection& search) : search_(search) {
  search_.script("listen freshet_sync");
}

bool SyncListener::receive() {
  for (const std::string& payload : search_.take_notifications()) {
    int version = 0;
    Sync sync;
    if (!(std::istringstream(payload) >> version >> sync.node >> sync.number) || version != kSyncVersion) continue;
    if (nodes_.size() >= kMaxSyncingNodes && !nodes_.contains(sync.node)) continue;
    Heard& heard = nodes_[sync.node];
    has_news_ |= sync.number > heard.number;
    heard = {std::max(heard.number, sync.number), Clock::now()};
  }
  return has_news_;
}

std::vector<Sync> SyncListener::take() {
  has_news_ = false;
  std::erase_if(nodes_, [now = Clock::now()](const auto& node) { return now - node.second.at > kSyncKept; });
  std::vector<Sync> syncs;
  syncs.reserve(nodes_.size());
  for (const auto& [node, heard] : nodes_) syncs.push_back({node, heard.number});
  return syncs;
}

}  // namespace freshet::searchdb
