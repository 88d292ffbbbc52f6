#include "searchnode/live/monitor.h"

#include "common/http/wait.h"
#include "common/runtime/error.h"
#include "searchnode/live/monitor.pb.h"
#include "searchnode/live/watch_list.h"
#include "searchnode/query/message_codec.h"

namespace freshet::live {
namespace {

constexpr auto kWatchTurnover = std::chrono::seconds(2);
/// The caller cannot add a watch while it waits for the reply.
constexpr auto kLongestWatchWait = std::chrono::milliseconds(25);

}  // namespace

struct Monitor::Session {
  /// Gives false if nothing has happened.
  bool advance(const RecentChanges& changes, pb::WatchReply& reply) {
    const std::scoped_lock lock(mutex);
    const Verdicts verdicts = watches.advance(changes);
    reply.mutable_touched_ids()->Add(verdicts.touched.begin(), verdicts.touched.end());
    reply.mutable_drifted_ids()->Add(verdicts.drifted.begin(), verdicts.drifted.end());
    reply.set_next(raw(changes.next));
    return std::exchange(next, changes.next) != changes.next || !verdicts.empty();
  }

  void edit(const pb::WatchCall& call, pb::WatchReply& reply) {
    const std::scoped_lock lock(mutex);
    for (const WatchId id : call.dropped()) watches.remove(id);
    for (int place = 0; place < call.watches_size(); ++place) {
      const auto& entry = call.watches(place);
      entry.has_request() ? watches.add(entry.id(), decode_request(entry.request()), Sequence{entry.since()})
                          : reply.add_unknown(place);
    }
  }

  // The monitor's mutex guards these two.
  std::uint64_t calls = 0;
  TimePoint called_at{};

  std::mutex mutex;  ///< guards the rest
  WatchList watches;
  Sequence next{};
};

void Monitor::answer(http::Loop& loop, const cluster::Topology& topology, const std::string& bytes, Done done) {
  pb::WatchCall call;
  if (!call.ParseFromString(bytes)) throw FormatError("the call is damaged");
  const auto layout = topology.find(GenerationId{call.generation()});
  if (!layout || !layout->replica || layout->replica->column() != Column{call.column()}) return done({});
  const std::optional<RecentChanges> changes = recent_changes(*layout->replica);
  if (!changes) return done({});
  if (call.session() == 0) return done(answer_without_session(call, *changes));

  pb::WatchReply reply;
  const std::shared_ptr<Session> session = continue_session(call);
  reply.set_in_session(session != nullptr);
  reply.set_session_lost(session == nullptr);
  if (session) session->edit(call, reply);
  if (!session || session->advance(*changes, reply)) return done(reply.SerializeAsString());
  const TimePoint until = Clock::now() + kLongestWatchWait;
  const auto wake = http::wait_until(loop, until, [this, layout, session, reply, done = std::move(done)]() mutable {
    if (const auto later = recent_changes(*layout->replica)) session->advance(*later, reply);
    done(reply.SerializeAsString());
  });
  layout->replica->notify_applied(changes->next, until, wake);
}

std::shared_ptr<Monitor::Session> Monitor::continue_session(const pb::WatchCall& call) {
  const std::scoped_lock lock(mutex_);
  if (call.serial() == 0) sessions_[call.session()] = std::make_shared<Session>();
  const auto found = sessions_.find(call.session());
  if (found == sessions_.end() || found->second->calls != call.serial()) return nullptr;
  ++found->second->calls;
  found->second->called_at = Clock::now();
  return found->second;
}

std::string Monitor::answer_without_session(const pb::WatchCall& call, const RecentChanges& changes) {
  pb::WatchReply reply;
  reply.set_next(raw(changes.next));
  for (int place = 0; place < call.watches_size(); ++place) {
    const auto& entry = call.watches(place);
    const ColumnRequestPtr request = recall(entry.id(), entry.has_request() ? &entry.request() : nullptr);
    if (!request) {
      reply.add_unknown(place);
    } else if (const Sequence since{entry.since()};
               changes.touch(*request, since) || changes.hide_state_from(*request, since)) {
      reply.add_touched(place);
    }
  }
  return reply.SerializeAsString();
}

void Monitor::sweep() {
  const TimePoint now = Clock::now();
  const std::scoped_lock lock(changes_mutex_, mutex_);
  std::erase_if(changes_, [now](const auto& entry) { return entry.second.is_idle(now); });
  std::erase_if(sessions_, [now](const auto& entry) { return now - entry.second->called_at > kWatchTurnover; });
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
