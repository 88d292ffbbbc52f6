#include "searchnode/coordinate/failover.h"

#include <fmt/core.h>

#include "searchnode/cluster/local_column.h"
#include "searchnode/cluster/remote_column.h"

namespace freshet::coordinate {
namespace {

using namespace std::chrono_literals;

/// Silence may also mean an expensive search, which should not spread to every replica: each wait is longer.
constexpr Duration kFirstHedge = 100ms;
constexpr int kHedgeGrowth = 3;
/// Past the deadline, so that a peer's own account of it arrives.
constexpr auto kReplyGrace = 1s;
constexpr auto kLastResortPatience = 250ms;

class Failover : public std::enable_shared_from_this<Failover> {
 public:
  Failover(cluster::Reactor& reactor, cluster::ColumnJob job, bool dispensable, cluster::OnAnswer done)
      : reactor_(reactor), job_(std::move(job)), dispensable_(dispensable), done_(std::move(done)) {
    const std::vector<cluster::ReplicaRoute>& routes = job_.layout->columns[raw(job_.column)];
    const bool local_ready = routes.size() > 1 && job_.layout->replica && job_.layout->replica->is_ready();
    routes_ = rank_routes(routes, local_ready, reactor_.turn, Clock::now());
  }

  void start() {
    if (routes_.empty()) return finish(Failure{.detail = fmt::format("column {} has no node", raw(job_.column))});
    try_next();
  }

 private:
  void try_next() {
    const cluster::ReplicaRoute& route = *routes_[tried_++];
    const std::size_t attempt = tried_;
    ++pending_;
    cluster::OnAnswer on_answer = [self = shared_from_this()](Outcome<cluster::ColumnAnswer> outcome) {
      self->take(std::move(outcome));
    };
    if (route.peer) {
      serve_remotely(reactor_, job_, route.peer, give_up_at(route), std::move(on_answer));
    } else {
      serve_locally(reactor_, job_, std::move(on_answer));
    }
    // This node is not frozen. Unless it waits for updates, another would be no quicker.
    if (done_ && attempt == tried_ && tried_ < routes_.size() && (route.peer || job_.need.is_strict())) hedge();
  }

  TimePoint give_up_at(const cluster::ReplicaRoute& route) const {
    const TimePoint now = Clock::now();
    const bool thought_dead =
        route.standing == cluster::ReplicaRoute::Standing::gone || now < route.peer->failing_until.load();
    return dispensable_ && thought_dead ? now + kLastResortPatience
                                        : std::max(job_.budget->deadline(), now) + kReplyGrace;
  }

  void hedge() {
    if (!timer_) timer_.emplace(reactor_.loop);
    timer_->set(Clock::now() + hedge_after_, [self = shared_from_this()] { self->try_next(); });
    hedge_after_ *= kHedgeGrowth;
  }

  void take(Outcome<cluster::ColumnAnswer> outcome) {
    --pending_;
    if (!done_) return;
    auto* failure = std::get_if<Failure>(&outcome);
    if (failure == nullptr || failure->kind == Failure::Kind::refused || job_.budget->is_cancelled()) {
      return finish(std::move(outcome));
    }

    // What has used up its time on one node is not begun on another.
    const bool spent = failure->kind == Failure::Kind::timed_out;
    if (!worst_ || failure->kind > worst_->kind) worst_ = std::move(*failure);
    if (timer_) timer_->cancel();
    if (tried_ < routes_.size() && (!spent || job_.need.is_strict())) return try_next();
    if (pending_ == 0) finish(std::move(*worst_));
  }

  void finish(Outcome<cluster::ColumnAnswer> outcome) {
    if (timer_) timer_->cancel();
    std::exchange(done_, nullptr)(std::move(outcome));
  }

  cluster::Reactor& reactor_;
  const cluster::ColumnJob job_;
  const bool dispensable_;
  cluster::OnAnswer done_;
  std::vector<const cluster::ReplicaRoute*> routes_;  ///< into the job's layout
  std::size_t tried_ = 0;
  std::size_t pending_ = 0;
  std::optional<Failure> worst_;
  std::optional<http::Timer> timer_;
  Duration hedge_after_ = kFirstHedge;
};

}  // namespace

void ask_column(cluster::Reactor& reactor, cluster::ColumnJob job, bool dispensable, cluster::OnAnswer done) {
  std::make_shared<Failover>(reactor, std::move(job), dispensable, std::move(done))->start();
}

}  // namespace freshet::coordinate
