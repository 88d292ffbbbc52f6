#include "searchnode/cluster/watch.h"

#include "common/runtime/error.h"
#include "searchnode/cluster/cluster.pb.h"
#include "searchnode/cluster/remote_column.h"
#include "searchnode/query/exchange/serve.h"

namespace freshet::cluster {
namespace {

using Watches = std::vector<std::shared_ptr<Watch>>;

constexpr auto kWatchPatience = std::chrono::milliseconds(500);
constexpr auto kWatchTurnover = std::chrono::seconds(2);
/// Requests beyond this wait for the next call.
constexpr std::size_t kWatchCallBytes = 1 << 20;

bool check_locally(Replica& replica, const Watches& watches) {
  const std::optional<RecentChanges> changes = replica.recent_changes();
  if (!changes) return false;
  for (const auto& watch : watches) {
    Premise& premise = watch->premise;
    watch->touched = changes->touch(*premise.request, premise.since);
    premise.since = std::max(premise.since, changes->next);
  }
  return true;
}

std::string encode_watches(GenerationId generation, Column column, const Watches& watches) {
  pb::WatchCall call;
  call.set_generation(raw(generation));
  call.set_column(raw(column));
  std::size_t bytes = 0;
  for (const auto& watch : watches) {
    auto& entry = *call.add_watches();
    entry.set_id(watch->id);
    entry.set_since(raw(watch->premise.since));
    if (bytes < kWatchCallBytes && !std::exchange(watch->sent, true)) {
      entry.set_request(query::encode_request(*watch->premise.request));
      bytes += entry.request().size();
    }
  }
  return call.SerializeAsString();
}

bool apply_verdicts(const Outcome<std::string>& outcome, const Watches& watches) {
  pb::WatchReply reply;
  const auto* body = std::get_if<std::string>(&outcome);
  if (body == nullptr || !reply.ParseFromString(*body)) return false;
  for (const std::uint32_t place : reply.touched()) {
    if (place < watches.size()) watches[place]->touched = true;
  }
  for (const std::uint32_t place : reply.unknown()) {
    if (place < watches.size()) watches[place]->sent = false;
  }
  for (const auto& watch : watches) {
    if (watch->sent) watch->premise.since = std::max(watch->premise.since, Sequence{reply.next()});
  }
  return true;
}

}  // namespace

void check_watches(Lane& lane, const std::shared_ptr<const Layout>& layout, Column column, Watches watches,
                   std::function<void(bool)> done) {
  const bool local_ready = layout->replica && layout->replica->is_ready();
  const auto routes = rank_routes(layout->columns[raw(column)], local_ready, 0, Clock::now(), Balance::steady);
  if (routes.empty()) return done(false);
  if (!routes.front()->peer) return done(check_locally(*layout->replica, watches));

  http::Request request{"POST", std::string(kWatchPath), {}, encode_watches(layout->generation().id, column, watches)};
  call_peer(lane, *layout, routes.front()->peer, std::move(request), Clock::now() + kWatchPatience,
            [watches = std::move(watches), done = std::move(done)](const Outcome<std::string>& outcome) {
              done(apply_verdicts(outcome, watches));
            });
}

std::optional<std::string> WatchServer::answer(const Topology& topology, const std::string& bytes) {
  pb::WatchCall call;
  if (!call.ParseFromString(bytes)) throw FormatError("the call is damaged");
  const auto layout = topology.find(GenerationId{call.generation()});
  if (!layout || !layout->replica || layout->replica->column() != Column{call.column()}) return std::nullopt;
  const std::optional<RecentChanges> changes = layout->replica->recent_changes();
  if (!changes) return std::nullopt;

  pb::WatchReply reply;
  reply.set_next(raw(changes->next));
  for (int place = 0; place < call.watches_size(); ++place) {
    const auto& watch = call.watches(place);
    const query::ColumnRequestPtr request = recall(watch.id(), watch.has_request() ? &watch.request() : nullptr);
    if (!request) {
      reply.add_unknown(place);
    } else if (changes->touch(*request, Sequence{watch.since()})) {
      reply.add_touched(place);
    }
  }
  return reply.SerializeAsString();
}

query::ColumnRequestPtr WatchServer::recall(std::uint64_t id, const std::string* bytes) {
  const query::ColumnRequestPtr given = bytes != nullptr ? query::decode_request(*bytes) : nullptr;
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

}  // namespace freshet::cluster
