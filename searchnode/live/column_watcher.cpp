#include "searchnode/live/column_watcher.h"

#include <algorithm>

#include "common/runtime/crypto.h"
#include "searchnode/cluster/remote_column.h"
#include "searchnode/live/monitor.pb.h"
#include "searchnode/query/message_codec.h"

namespace freshet::live {
namespace {

constexpr auto kWatchPatience = std::chrono::milliseconds(500);
/// After a failure, and between calls to a node that knows no sessions and so never waits.
constexpr Duration kPollingRest = std::chrono::milliseconds(25);
/// Requests beyond this wait for the next call.
constexpr std::size_t kWatchCallBytes = 1 << 20;

}  // namespace

ColumnWatcher::ColumnWatcher(Parts parts, GenerationId generation, Column column)
    : parts_(std::move(parts)), generation_(generation), column_(column), timer_(parts_.reactor.loop) {
  begin_session();
}

void ColumnWatcher::add(WatchId id, const coordinate::Dependency& dependency) {
  watches_[id] = {dependency.request, dependency.since};
  unkept_.insert(id);
  if (!std::exchange(running_, true)) call_after({});
}

void ColumnWatcher::remove(WatchId id) {
  const auto removed = watches_.extract(id);
  if (!removed.empty() && removed.mapped().sent) dropped_.push_back(id);
  unkept_.erase(id);
}

void ColumnWatcher::begin_session() {
  session_ = random_u64() | 1;
  serial_ = 0;
  dropped_.clear();
  for (auto& [id, watch] : watches_) {
    if (unkept_.insert(id).second) watch.since = std::max(watch.since, vouched_);
    watch.sent = false;
  }
}

void ColumnWatcher::call_after(Duration rest) {
  timer_.set(Clock::now() + rest, [this] { call(); });
}

// While all goes well it asks the same node, which has the session.
void ColumnWatcher::call() {
  running_ = !watches_.empty();
  if (!running_) return begin_session();
  const auto self = shared_from_this();
  const auto topology = parts_.supervisor.topology();
  const auto layout = topology->find(generation_);
  if (!layout || layout->columns[raw(column_)].empty()) return take({});
  const bool local_ready = layout->replica && layout->replica->is_ready();
  const auto& routes = layout->columns[raw(column_)];
  const auto peer = rank_routes(routes, local_ready, 0, Clock::now(), cluster::Balance::steady).front()->peer;
  if (peer != std::exchange(peer_, peer)) begin_session();
  if (!peer) {
    return parts_.monitor.answer(parts_.reactor.loop, *topology, encode_call(),
                                 [self](const std::optional<std::string>& reply) { self->take(reply); });
  }
  call_peer(parts_.reactor, *layout, peer, {"POST", std::string(kWatchPath), {}, encode_call()},
            Clock::now() + kWatchPatience, [self](Outcome<std::string> outcome) {
              auto* body = std::get_if<std::string>(&outcome);
              self->take(body != nullptr ? std::optional(std::move(*body)) : std::nullopt);
            });
}

std::string ColumnWatcher::encode_call() {
  pb::WatchCall call;
  call.set_generation(raw(generation_));
  call.set_column(raw(column_));
  call.set_session(session_);
  call.set_serial(serial_++);
  for (const WatchId id : std::exchange(dropped_, {})) call.add_dropped(id);
  asked_.assign(unkept_.begin(), unkept_.end());
  std::size_t bytes = 0;
  for (const WatchId id : asked_) {
    Watch& watch = watches_.at(id);
    auto& entry = *call.add_watches();
    entry.set_id(id);
    entry.set_since(raw(watch.since));
    if (bytes < kWatchCallBytes && !std::exchange(watch.sent, true)) {
      entry.set_request(encode_request(*watch.request));
      bytes += entry.request().size();
    }
  }
  return call.SerializeAsString();
}

void ColumnWatcher::take(const std::optional<std::string>& bytes) {
  pb::WatchReply reply;
  const bool answered = bytes && reply.ParseFromString(*bytes);
  if (!answered || reply.session_lost()) {
    begin_session();
    return call_after(answered ? Duration{} : std::max(parts_.report(nullptr), kPollingRest));
  }
  const Verdicts verdicts = read_reply(reply);
  const Duration rest = parts_.report(&verdicts);
  call_after(reply.in_session() ? rest : std::max(rest, kPollingRest));
}

Verdicts ColumnWatcher::read_reply(const pb::WatchReply& reply) {
  Verdicts verdicts{{reply.touched_ids().begin(), reply.touched_ids().end()},
                    {reply.drifted_ids().begin(), reply.drifted_ids().end()}};
  const auto asked_at = [&](std::size_t place) {
    return place < asked_.size() ? watches_.find(asked_[place]) : watches_.end();
  };
  for (const std::uint32_t place : reply.unknown()) {
    if (const auto found = asked_at(place); found != watches_.end()) found->second.sent = false;
  }
  for (const std::uint32_t place : reply.touched()) {
    if (const auto found = asked_at(place); found != watches_.end()) {
      (only_plans(*found->second.request) ? verdicts.drifted : verdicts.touched).push_back(found->first);
      remove(found->first);
    }
  }
  for (const WatchId id : asked_) {
    if (const auto found = watches_.find(id); found != watches_.end() && found->second.sent) {
      found->second.since = std::max(found->second.since, Sequence{reply.next()});
      if (reply.in_session()) unkept_.erase(id);
    }
  }
  for (const WatchId id : reply.touched_ids()) {
    watches_.erase(id);
    unkept_.erase(id);
  }
  if (reply.in_session()) {
    vouched_ = Sequence{reply.next()};
  } else if (unkept_.size() < watches_.size()) {
    begin_session();  // The node was replaced by one that knows no sessions.
  }
  return verdicts;
}

}  // namespace freshet::live
