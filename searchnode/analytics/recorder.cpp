#include "searchnode/analytics/recorder.h"

#include <algorithm>
#include <random>
#include <utility>

#include "common/runtime/log.h"
#include "common/runtime/stop.h"
#include "searchnode/analytics/query_text.h"

namespace freshet::analytics {
namespace {

constexpr std::chrono::milliseconds kQueueInterval{100};
constexpr std::chrono::seconds kWritePatience{30};
constexpr std::chrono::seconds kLastWritePatience{2};
/// A write costs by the number of different queries, so a busy node saves by writing less often: it takes one part in
/// so many of the time, but waits for no more than so many intervals.
constexpr int kWriteShare = 300;
constexpr int kMostIntervals = 6;
/// Every write prunes. This is for a node that has nothing to write.
constexpr std::chrono::hours kPruneInterval{1};

std::chrono::sys_days today() {
  return std::chrono::floor<std::chrono::days>(wall_now());
}

std::uint64_t random_serial() {
  std::random_device random;
  return std::uniform_int_distribution<std::uint64_t>()(random);
}

}  // namespace

Recorder::Recorder(const searchdb::AnalyticsConfig& config, std::string searchdb_url, Metrics& metrics)
    : config_(config),
      url_(std::move(searchdb_url)),
      dropped_(
          metrics.counter("freshet_analytics_dropped_total", "Requests and clicks that there was no room to count")),
      failures_(metrics.counter("freshet_analytics_write_failures_total", "Writes of totals that failed")),
      serial_(random_serial()),
      keystrokes_([this](const CountedSearch& search) { pending_.add_search(search); }),
      thread_(std::async(std::launch::async, [this] { run(); })) {}

Recorder::~Recorder() {
  stop_.request_stop();
  thread_.wait_for(kLastWritePatience);
  abandon_.request_stop();
  thread_.wait();
}

QueryId Recorder::record(CountedSearch search, bool is_new, double took_ms) {
  search.day = today();
  search.at = Clock::now();
  const QueryId id{search.day, query_hash(counted_form(search.typed)),
                   serial_.fetch_add(1, std::memory_order_relaxed) % QueryId::kSerials};
  const std::scoped_lock lock(mutex_);
  requests_.size() < kMaxQueued ? requests_.push_back({std::move(search), is_new, took_ms}) : dropped_.Increment();
  return id;
}

bool Recorder::record(Click click) {
  // Tomorrow is for a node whose clock is ahead.
  if (click.query_id.query_hash == 0 || std::chrono::abs(click.query_id.day - today()).count() > 1) return false;
  const std::scoped_lock lock(mutex_);
  clicks_.size() < kMaxQueued ? clicks_.push_back(std::move(click)) : dropped_.Increment();
  return true;
}

void Recorder::run() {
  TimePoint earliest;
  TimePoint latest;
  while (sleep_for(stop_.get_token(), kQueueInterval)) {
    const TimePoint now = Clock::now();
    take_queued();
    keystrokes_.settle(now);
    if (now < (pending_.is_half_full() ? earliest : latest)) continue;
    flush();
    const Duration interval = config_.flush_interval;
    const TimePoint end = Clock::now();
    earliest = end + interval;
    latest = end + std::clamp((end - now) * kWriteShare, interval, kMostIntervals * interval);
  }
  take_queued();
  keystrokes_.settle_all();
  flush();
}

void Recorder::take_queued() {
  std::unique_lock lock(mutex_);
  taken_.swap(requests_);
  const std::vector<Click> clicks = std::exchange(clicks_, {});
  lock.unlock();
  for (Request& request : taken_) {
    pending_.add_request(request.search, request.took_ms);
    if (request.is_new && !request.search.typed.empty()) keystrokes_.add(std::move(request.search));
  }
  taken_.clear();
  for (const Click& click : clicks) {
    if (!pending_.add_click(click)) dropped_.Increment();
  }
}

void Recorder::flush() {
  if (pending_.totals().empty() && Clock::now() < prune_at_) return;
  std::string problem;
  try {
    pg::Connection search(url_, {"freshet-node analytics", abandon_.get_token(), kWritePatience});
    searchdb::add_totals(search, pending_.totals(), config_.retention);
    pending_ = {};
    prune_at_ = Clock::now() + kPruneInterval;
  } catch (const pg::Error& error) {
    problem = error.what();
    // Text that the database's encoding lacks would fail every time.
    if (error.sqlstate().starts_with("22")) pending_ = {};
  } catch (const std::exception& error) {
    problem = error.what();
  }
  if (!problem.empty()) failures_.Increment();
  if (problem != problem_) {
    problem.empty() ? log::info("analytics are written again") : log::warn("cannot write analytics: {}", problem);
  }
  problem_ = std::move(problem);
}

}  // namespace freshet::analytics
