#include "searchnode/cluster/sync_sender.h"

#include "common/runtime/crypto.h"
#include "common/runtime/log.h"
#include "common/runtime/stop.h"
#include "searchdb/sync.h"

namespace freshet::cluster {
namespace {

using namespace std::chrono_literals;

/// A primary that has failed over or was restored hands out transaction ids again, so an old watermark that sees an
/// `after_xid` proves nothing. One this recent does: no primary is replaced as quickly.
constexpr Duration kSyncSharedByXids = 50ms;
constexpr Duration kSyncRepeat = 100ms;
/// Requests that come meanwhile share the next.
constexpr Duration kSyncPause = 1ms;
constexpr Duration kSyncTimeout = 1s;

}  // namespace

SyncSender::SyncSender(std::string searchdb_url)
    : url_(std::move(searchdb_url)),
      latest_{.node = random_u64()},
      thread_([this](const std::stop_token& stop) { send_until(stop); }) {}

SyncSender::Pending SyncSender::add_to(replica::Need& need) {
  const std::scoped_lock lock(mutex_);
  const TimePoint now = Clock::now();
  if (need.after_now || !latest_at_ || now - *latest_at_ > kSyncSharedByXids) {
    ++latest_.number;
    latest_at_ = now;
    wanted_.notify_one();
  }
  if (failing_ && !need.after_now) {
    need.not_before = wall_now();
  } else {
    need.sync = latest_;
  }
  return pending_;
}

void SyncSender::send_until(const std::stop_token& stop) {
  std::optional<pg::Connection> search;
  for (Duration pause{}; sleep_for(stop, pause);) {
    std::unique_lock lock(mutex_);
    const bool is_new = wanted_.wait_for(lock, stop, kSyncRepeat, [&] { return latest_.number > sent_; });
    if (stop.stop_requested() || (!is_new && !failing_ && pending_.use_count() == 1)) continue;
    const Sync sync = latest_;
    sent_ = sync.number;
    lock.unlock();
    bool failed = false;
    try {
      if (!search) search.emplace(url_, pg::ConnectOptions{"freshet-node sync", stop, kSyncTimeout});
      searchdb::send_sync(*search, sync);
    } catch (const std::runtime_error& error) {
      log::debug("cannot send a sync: {}", error.what());
      search.reset();
      failed = true;
    }
    pause = failed ? kSyncRepeat : kSyncPause;
    lock.lock();
    failing_ = failed;
  }
}

}  // namespace freshet::cluster
