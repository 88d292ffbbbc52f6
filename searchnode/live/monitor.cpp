#include "searchnode/live/monitor.h"

#include "common/runtime/error.h"
#include "searchnode/cluster/remote_column.h"
#include "searchnode/live/monitor.pb.h"
#include "searchnode/query/message_codec.h"

namespace freshet::live {
namespace {

using MonitoredRequests = std::vector<std::shared_ptr<MonitoredRequest>>;

constexpr auto kWatchPatience = std::chrono::milliseconds(500);
constexpr auto kWatchTurnover = std::chrono::seconds(2);
/// Requests beyond this wait for the next call.
constexpr std::size_t kWatchCallBytes = 1 << 20;

bool check_locally(const std::optional<RecentChanges>& changes, const MonitoredRequests& watches) {
  if (!changes) return false;
  for (const auto& monitored : watches) {
    coordinate::Dependency& dependency = monitored->dependency;
    monitored->touched = changes->touch(*dependency.request, dependency.since);
    dependency.since = std::max(dependency.since, changes->next);
  }
  return true;
}

std::string encode_watches(GenerationId generation, Column column, const MonitoredRequests& watches) {
  pb::WatchCall call;
  call.set_generation(raw(generation));
  call.set_column(raw(column));
  std::size_t bytes = 0;
  for (const auto& monitored : watches) {
    auto& entry = *call.add_watches();
    entry.set_id(monitored->id);
    entry.set_since(raw(monitored->dependency.since));
    if (bytes < kWatchCallBytes && !std::exchange(monitored->sent, true)) {
      entry.set_request(encode_request(*monitored->dependency.request));
      bytes += entry.request().size();
    }
  }
  return call.SerializeAsString();
}

bool apply_verdicts(const Outcome<std::string>& outcome, const MonitoredRequests& watches) {
  pb::WatchReply reply;
  const auto* body = std::get_if<std::string>(&outcome);
  if (body == nullptr || !reply.ParseFromString(*body)) return false;
  for (const std::uint32_t place : reply.touched()) {
    if (place < watches.size()) watches[place]->touched = true;
  }
  for (const std::uint32_t place : reply.unknown()) {
    if (place < watches.size()) watches[place]->sent = false;
  }
  for (const auto& monitored : watches) {
    if (monitored->sent) monitored->dependency.since = std::max(monitored->dependency.since, Sequence{reply.next()});
  }
  return true;
}

}  // namespace

void Monitor::check(cluster::Reactor& reactor, const std::shared_ptr<const cluster::Layout>& layout, Column column,
                    MonitoredRequests watches, std::function<void(bool)> done) {
  const bool local_ready = layout->replica && layout->replica->is_ready();
  const auto routes = rank_routes(layout->columns[raw(column)], local_ready, 0, Clock::now(), cluster::Balance::steady);
  if (routes.empty()) return done(false);
  if (!routes.front()->peer) return done(check_locally(recent_changes(*layout->replica), watches));

  http::Request request{"POST", std::string(kWatchPath), {}, encode_watches(layout->generation().id, column, watches)};
  call_peer(reactor, *layout, routes.front()->peer, std::move(request), Clock::now() + kWatchPatience,
            [watches = std::move(watches), done = std::move(done)](const Outcome<std::string>& outcome) {
              done(apply_verdicts(outcome, watches));
            });
}

std::optional<std::string> Monitor::answer(const cluster::Topology& topology, const std::string& bytes) {
  pb::WatchCall call;
  if (!call.ParseFromString(bytes)) throw FormatError("the call is damaged");
  const auto layout = topology.find(GenerationId{call.generation()});
  if (!layout || !layout->replica || layout->replica->column() != Column{call.column()}) return std::nullopt;
  const std::optional<RecentChanges> changes = recent_changes(*layout->replica);
  if (!changes) return std::nullopt;

  pb::WatchReply reply;
  reply.set_next(raw(changes->next));
  for (int place = 0; place < call.watches_size(); ++place) {
    const auto& monitored = call.watches(place);
    const ColumnRequestPtr request = recall(monitored.id(), monitored.has_request() ? &monitored.request() : nullptr);
    if (!request) {
      reply.add_unknown(place);
    } else if (changes->touch(*request, Sequence{monitored.since()})) {
      reply.add_touched(place);
    }
  }
  return reply.SerializeAsString();
}

void Monitor::sweep() {
  const std::scoped_lock lock(changes_mutex_);
  std::erase_if(changes_, [now = Clock::now()](const auto& entry) { return entry.second.is_idle(now); });
}

std::optional<RecentChanges> Monitor::recent_changes(const replica::Replica& replica) {
  const std::shared_ptr<const index::ColumnIndex> index = replica.index();
  if (!index) return std::nullopt;
  const std::scoped_lock lock(changes_mutex_);
  return changes_[replica.generation().id].cut(index, Clock::now());
}

ColumnRequestPtr Monitor::recall(std::uint64_t id, const std::string* bytes) {
  const ColumnRequestPtr given = bytes != nullptr ? decode_request(*bytes) : nullptr;
  const TimePoint now = Clock::now();
  const std::scoped_lock lock(mutex_);
  if (now - turned_at_ > kWatchTurnover) {
    older_ = std::exchange(recent_, {});
    turned_at_ = now;
  }
  if (given) return recent_[id] = given;
  if (auto node = older_.extract(id)) recent_.insert(std::move(node));
  const auto found = recent_.find(id);
  return found == recent_.end() ? nullptr : found->second;
}

}  // namespace freshet::live
