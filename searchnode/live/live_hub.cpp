#include "searchnode/live/live_hub.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/runtime/crypto.h"
#include "searchnode/cluster/supervisor.h"

namespace freshet::live {
namespace {

using namespace std::chrono_literals;

/// A round of searches is followed by a rest some times as long, within these bounds: a few are pushed at once, and
/// many are coalesced rather than allowed to take a core.
constexpr Duration kShortestRest = 4ms;
constexpr Duration kLongestRest = 25ms;
constexpr int kRestPerWork = 5;
constexpr Duration kUrgentWork = 30ms;
constexpr Duration kTick = 25ms;
constexpr Duration kIdleWork = 2ms;
/// A run that seems longer may only have lost its core, and must not sit out many rounds for that.
constexpr Duration kLongestTurn = 1ms;
/// Searches that wait for other nodes.
constexpr std::size_t kMaxRunning = 64;

}  // namespace

LiveHub::LiveHub(const cluster::Supervisor& supervisor, cluster::Reactor& reactor, std::size_t max_subscribers,
                 Metrics& metrics)
    : supervisor_(supervisor),
      reactor_(reactor),
      max_subscribers_(max_subscribers),
      runs_(metrics.counter("freshet_live_runs_total", "Times that a live search was run")),
      next_watch_id_(random_u64()),
      timer_(reactor.loop) {}

void LiveHub::subscribe(std::shared_ptr<Subscriber> subscriber, LiveRequest request) {
  if (subscribers_ >= max_subscribers_) {
    return subscriber->fail({Failure::Kind::overloaded,
                             fmt::format("overloaded: this node takes {} live subscribers", max_subscribers_.load())});
  }
  subscriber->count_in(subscribers_);
  reactor_.loop.post([this, subscriber = std::move(subscriber), request = std::move(request)] {
    if (searches_.empty()) timer_.set(Clock::now() + kTick, [this] { tick(); });
    EntryPtr& entry = searches_[request.identity()];
    search_count_ = searches_.size();
    const bool is_new = !entry;
    if (is_new) entry = std::make_shared<Entry>(request);
    entry->search.join(subscriber);
    is_new ? run(entry) : mark(entry, Urgency::urgent);
  });
}

void LiveHub::end_all() {
  reactor_.loop.post([this] {
    for (const auto& [identity, entry] : searches_) entry->search.end();
  });
}

void LiveHub::tick() {
  if (const TimePoint now = Clock::now(); now - checked_at_ >= kSubscriberCheck - kTick) {
    checked_at_ = now;
    check_searches(now);
  }
  run_due(Urgency::urgent, kIdleWork);
  run_due(Urgency::idle, kIdleWork);
  if (!searches_.empty()) timer_.set(Clock::now() + kTick, [this] { tick(); });
}

// A search that goes stale between two checks is run at the nearer one.
void LiveHub::check_searches(TimePoint now) {
  const auto serving = supervisor_.topology()->serving;
  std::erase_if(searches_, [&](const auto& item) {
    Entry& entry = *item.second;
    if (entry.search.is_stale(serving.get(), doubted_at_, now + kSubscriberCheck / 2)) mark(item.second, Urgency::idle);
    if (entry.search.check_subscribers()) return false;
    unwatch(entry);
    entry.due = Urgency::none;
    return true;
  });
  search_count_ = searches_.size();
  std::erase_if(watchers_, [](const auto& item) { return item.second.use_count() == 1; });
}

Duration LiveHub::take_verdicts(const Verdicts* verdicts) {
  const TimePoint start = Clock::now();
  if (verdicts == nullptr) {
    doubted_at_ = start;
    return kLongestRest;
  }
  for (const auto& [ids, urgency] :
       {std::pair(&verdicts->touched, Urgency::urgent), {&verdicts->drifted, Urgency::idle}}) {
    for (const WatchId id : *ids) {
      if (const auto found = watched_.find(id); found != watched_.end()) mark(found->second, urgency);
    }
  }
  run_due(Urgency::urgent, kUrgentWork);
  return std::clamp((Clock::now() - start) * kRestPerWork, kShortestRest, kLongestRest);
}

// One that is running is marked when it ends.
void LiveHub::mark(const EntryPtr& entry, Urgency urgency) {
  if (entry->search.is_running() || entry->due >= urgency) return;
  entry->due = urgency;
  const bool waits_its_turn = urgency == Urgency::urgent && !entry->search.has_newcomers();
  queue_of(urgency).push(entry, waits_its_turn ? entry->turn_ended : Duration{});
}

void LiveHub::run_due(Urgency urgency, Duration time) {
  FairQueue<EntryPtr>& queue = queue_of(urgency);
  for (const TimePoint until = Clock::now() + time; !queue.empty() && running_ < kMaxRunning && Clock::now() < until;) {
    const EntryPtr entry = queue.pop();
    if (entry->due == urgency) run(entry);
  }
}

void LiveHub::run(const EntryPtr& entry) {
  const TimePoint start = Clock::now();
  runs_.Increment();
  entry->due = Urgency::none;
  unwatch(*entry);
  const auto has_slot = std::make_shared<bool>(false);
  coordinate::scatter_gather(supervisor_, reactor_, entry->search.begin(start, reactor_.capacity),
                             [this, entry, has_slot](const Outcome<coordinate::Gathered>& outcome) {
                               const auto* result = std::get_if<coordinate::Gathered>(&outcome);
                               if (entry->search.finish(outcome) && result != nullptr) watch(entry, *result);
                               if (entry->search.has_newcomers()) mark(entry, Urgency::urgent);
                               if (*has_slot && running_-- == kMaxRunning) run_due(Urgency::urgent, kUrgentWork);
                             });
  entry->turn_ended = urgent_.now() + std::min(Clock::now() - start, kLongestTurn);
  *has_slot = entry->search.is_running() && !entry->search.may_wait();
  running_ += *has_slot ? 1 : 0;
}

void LiveHub::watch(const EntryPtr& entry, const coordinate::Gathered& result) {
  const GenerationId generation = result.layout->generation().id;
  for (const coordinate::Dependency& dependency : result.dependencies) {
    std::shared_ptr<ColumnWatcher>& watcher = watchers_[{generation, dependency.column}];
    if (!watcher) {
      const auto report = [this](const Verdicts* verdicts) { return take_verdicts(verdicts); };
      watcher = std::make_shared<ColumnWatcher>(ColumnWatcher::Parts{supervisor_, reactor_, monitor_, report},
                                                generation, dependency.column);
    }
    const WatchId id = next_watch_id_++;
    watcher->add(id, dependency);
    watched_[id] = entry;
    entry->watches.emplace_back(watcher, id);
  }
}

void LiveHub::unwatch(Entry& entry) {
  for (const auto& [watcher, id] : std::exchange(entry.watches, {})) {
    watcher->remove(id);
    watched_.erase(id);
  }
}

}  // namespace freshet::live
