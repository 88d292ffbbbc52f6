#include "searchnode/live/live_hub.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/runtime/crypto.h"
#include "searchnode/cluster/supervisor.h"

namespace freshet::live {
namespace {

using namespace std::chrono_literals;
using Urgency = LiveSearch::Urgency;

/// A tick is followed by a rest some times as long, within these bounds: a few searches are pushed at once, and many
/// are coalesced rather than allowed to take a core.
constexpr Duration kShortestRest = 5ms;
constexpr Duration kLongestRest = 25ms;
constexpr int kRestPerWork = 20;
constexpr Duration kUrgentWork = 30ms;
constexpr Duration kIdleWork = 3ms;
/// Searches that wait for other nodes.
constexpr std::size_t kMaxRunning = 64;

}  // namespace

LiveHub::LiveHub(const cluster::Supervisor& supervisor, cluster::Reactor& reactor, std::size_t max_subscribers,
                 Metrics& metrics)
    : supervisor_(supervisor),
      reactor_(reactor),
      max_subscribers_(max_subscribers),
      runs_(metrics.counter("freshet_live_runs_total", "Times that a live search was run")),
      next_request_id_(random_u64()),
      timer_(reactor.loop) {}

void LiveHub::subscribe(std::shared_ptr<Subscriber> subscriber, LiveRequest request) {
  if (subscribers_ >= max_subscribers_) {
    return subscriber->fail({Failure::Kind::overloaded,
                             fmt::format("overloaded: this node takes {} live subscribers", max_subscribers_.load())});
  }
  subscriber->count_in(subscribers_);
  reactor_.loop.post([this, subscriber = std::move(subscriber), request = std::move(request)] {
    if (searches_.empty()) timer_.set(Clock::now() + kShortestRest, [this] { tick(); });
    std::shared_ptr<LiveSearch>& search = searches_[request.identity()];
    search_count_ = searches_.size();
    const bool is_new = !search;
    if (is_new) search = std::make_shared<LiveSearch>(request);
    search->join(subscriber);
    if (is_new) run(search);
  });
}

void LiveHub::end_all() {
  reactor_.loop.post([this] {
    for (const auto& [identity, search] : searches_) search->end();
  });
}

void LiveHub::tick() {
  const TimePoint start = Clock::now();
  if (start - subscribers_checked_at_ >= kSubscriberCheck) {
    subscribers_checked_at_ = start;
    check_subscribers();
  }
  if (const auto serving = supervisor_.topology()->serving) check_columns(serving);
  run_due(Urgency::urgent, Clock::now() + kUrgentWork);
  run_due(Urgency::idle, Clock::now() + kIdleWork);
  if (searches_.empty()) return;
  const TimePoint end = Clock::now();
  timer_.set(end + std::clamp((end - start) * kRestPerWork, kShortestRest, kLongestRest), [this] { tick(); });
}

void LiveHub::check_subscribers() {
  std::erase_if(searches_, [](const auto& entry) { return !entry.second->check_subscribers(); });
  search_count_ = searches_.size();
}

void LiveHub::check_columns(const std::shared_ptr<const cluster::Layout>& layout) {
  std::vector<std::vector<std::shared_ptr<MonitoredRequest>>> by_column(layout->columns.size());
  for (const auto& [identity, search] : searches_) {
    for (const auto& monitored : search->watches(*layout)) {
      if (!monitored->touched) by_column[raw(monitored->dependency.column)].push_back(monitored);
    }
  }
  for (std::uint32_t column = 0; column < by_column.size(); ++column) {
    if (by_column[column].empty() || checking_[column]) continue;
    checking_.set(column);
    monitor_.check(reactor_, layout, Column{column}, std::move(by_column[column]), [this, column](bool answered) {
      checking_.reset(column);
      if (answered) return run_due(Urgency::urgent, Clock::now() + kUrgentWork);
      for (const auto& [identity, search] : searches_) search->doubt();
    });
  }
}

// Those that have waited longest go first, so that none starves when time runs out.
void LiveHub::run_due(Urgency urgency, TimePoint until) {
  const auto serving = supervisor_.topology()->serving;
  const TimePoint now = Clock::now();
  std::vector<std::shared_ptr<LiveSearch>> due;
  for (const auto& [identity, search] : searches_) {
    if (search->urgency(serving.get(), now) == urgency) due.push_back(search);
  }
  std::ranges::sort(due, {}, &LiveSearch::ran_at);
  for (const auto& search : due) {
    if (running_ >= kMaxRunning || Clock::now() > until) return;
    run(search);
  }
}

void LiveHub::run(const std::shared_ptr<LiveSearch>& search) {
  runs_.Increment();
  const auto has_slot = std::make_shared<bool>(false);
  coordinate::scatter_gather(supervisor_, reactor_, search->begin(Clock::now(), reactor_.capacity),
                             [this, search, has_slot](Outcome<coordinate::Gathered> outcome) {
                               running_ -= *has_slot ? 1 : 0;
                               search->finish(std::move(outcome), next_request_id_);
                             });
  *has_slot = search->is_running() && !search->may_wait();
  running_ += *has_slot ? 1 : 0;
}

}  // namespace freshet::live
