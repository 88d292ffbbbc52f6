#include "searchnode/cluster/local_column.h"

#include <fmt/core.h>

#include "common/http/wait.h"

namespace freshet::cluster {
namespace {

using namespace std::chrono_literals;

/// An idle column gets only a few watermarks a second, so a strict `max_lag_ms` waits for the next. Not so where they
/// have plainly stopped.
constexpr auto kWatermarkPatience = 400ms;
constexpr auto kWatermarksStopped = 1s;
constexpr auto kWaitingGrace = 1s;

ColumnAnswer freshness_of(const replica::ReplicaView& served, const replica::Need& need, WallTime now) {
  const WallTime as_of = *replica::vouched_as_of(*served.watermark, need.collections);
  return {.as_of = as_of, .lag = replica::lag_of(as_of, now), .next = served.view.next()};
}

void run_job(Reactor& reactor, const ColumnJob& job, const replica::ReplicaView& served, WallTime now, OnAnswer done) {
  const auto answer = std::make_shared<ColumnAnswer>(freshness_of(served, job.need, now));
  reactor.pool.run(
      reactor.loop, job.budget,
      [answer, request = job.request, guess = job.guess, view = served.view](execute::Deadline deadline) {
        answer->response = serve_guessed(*request, guess, view, deadline);
      },
      [answer, done = std::move(done)](std::optional<Failure> failure) {
        failure ? done(std::move(*failure)) : done(std::move(*answer));
      });
}

/// Until when a shortfall is worth waiting out.
TimePoint patience_for(replica::Shortfall shortfall, const ColumnJob& job,
                       const std::optional<replica::ReplicaView>& served, WallTime now) {
  if (shortfall != replica::Shortfall::too_stale) {
    return job.need.awaits_commits() ? job.budget->deadline() : TimePoint{};
  }
  if (freshness_of(*served, job.need, now).lag > kWatermarksStopped) return {};
  return std::min(job.budget->deadline(), Clock::now() + kWatermarkPatience);
}

void serve_within(Reactor& reactor, const ColumnJob& job, std::optional<TimePoint> until, OnAnswer done) {
  replica::Replica& replica = *job.layout->replica;
  const std::optional<replica::ReplicaView> served = replica.read();
  const Watermark* watermark = served ? served->watermark.get() : nullptr;
  const WallTime now = wall_now();
  const replica::Shortfall shortfall = shortfall_of(watermark, job.need, now);
  if (shortfall == replica::Shortfall::none) return run_job(reactor, job, *served, now, std::move(done));

  if (!until) until = patience_for(shortfall, job, served, now);
  if (Clock::now() >= *until || replica.is_retired() || job.budget->is_cancelled()) {
    return done(explain_shortfall(watermark, job.need, job.column, now));
  }
  const auto again = [&reactor, job, until, done] { serve_within(reactor, job, until, done); };
  if (!await_need(reactor.loop, replica, job.need, *job.budget, *until, again))
    done(too_many_waiting(reactor.capacity.limits));
}

}  // namespace

void serve_locally(Reactor& reactor, const ColumnJob& job, OnAnswer done) {
  if (!job.layout->replica || job.layout->replica->column() != job.column) {
    return done(Failure{.detail = fmt::format("column {} has no node", raw(job.column)),
                        .cause = "the node at its address holds another column"});
  }
  serve_within(reactor, job, std::nullopt, std::move(done));
}

bool await_need(http::Loop& loop, replica::Replica& replica, const replica::Need& need, execute::Budget& budget,
                TimePoint until, std::function<void()> done) {
  execute::Capacity& capacity = budget.capacity();
  // Waits for what never comes must not shut out those for a write that is about to arrive.
  if (const std::size_t limit = capacity.limits.waiting; capacity.waiting >= limit) {
    const TimePoint grace = budget.grace(kWaitingGrace);
    if (capacity.waiting >= limit + limit / 4 || Clock::now() >= grace) return false;
    until = std::min(until, grace);
  }
  ++capacity.waiting;
  const auto wake = http::wait_until(loop, until, [&capacity, done = std::move(done)] {
    --capacity.waiting;
    done();
  });
  budget.on_cancel(wake);
  replica.notify(need, until, wake);
  return true;
}

Failure too_many_waiting(const execute::Capacity::Limits& limits) {
  return {Failure::Kind::overloaded, fmt::format("overloaded: {} searches are waiting for updates", limits.waiting)};
}

}  // namespace freshet::cluster
