#include "searchnode/cluster/local_column.h"

#include <fmt/core.h>

#include "searchnode/execute/serve.h"

namespace freshet::cluster {
namespace {

using namespace std::chrono_literals;

/// How long a request may run on the loop. Less while expensive ones are about, since each wastes its whole budget.
constexpr auto kLoopBudget = 5ms;
constexpr auto kCrowdedLoopBudget = 1ms;
/// An idle column gets only a few watermarks a second, so a strict `max_lag_ms` waits for the next. Not so where they
/// have plainly stopped.
constexpr auto kWatermarkPatience = 400ms;
constexpr auto kWatermarksStopped = 1s;

Failure past_deadline() {
  return {Failure::Kind::timed_out, "the search took longer than timeout_ms allows; narrow it, or allow more"};
}

/// Empty if the deadline passes.
std::optional<Outcome<ColumnAnswer>> try_serve(const ColumnRequest& request, const index::ReadView& view,
                                               ColumnAnswer answer, TimePoint deadline) {
  try {
    answer.response = execute::serve(request, view, deadline);
    return answer;
  } catch (const DeadlineExceeded&) {
    return std::nullopt;
  } catch (const std::exception&) {
    return Failure::of_current_exception();
  }
}

ColumnAnswer freshness_of(const replica::ReplicaView& reading, const replica::Need& need, WallTime now) {
  const WallTime as_of = *replica::vouched_as_of(*reading.watermark, need.collections);
  return {.as_of = as_of, .lag = replica::lag_of(as_of, now), .next = reading.view.next()};
}

void run_job(Reactor& reactor, const ColumnJob& job, const replica::ReplicaView& reading, WallTime now, OnAnswer done) {
  const ColumnAnswer answer = freshness_of(reading, job.need, now);
  const Duration budget = reactor.slow.backlog() == 0 ? kLoopBudget : kCrowdedLoopBudget;
  if (auto outcome = try_serve(*job.request, reading.view, answer, Clock::now() + budget)) {
    return done(std::move(*outcome));
  }
  if (Clock::now() >= job.deadline) return done(past_deadline());

  // What `done` holds belongs to the loop, and must not be destroyed on the slow thread.
  const auto held = std::make_shared<OnAnswer>(std::move(done));
  const bool queued = reactor.slow.submit([&loop = reactor.loop, job, view = reading.view, answer, held] {
    auto outcome = Clock::now() < job.deadline ? try_serve(*job.request, view, answer, job.deadline) : std::nullopt;
    loop.post([held, outcome = outcome.value_or(past_deadline())] { std::exchange(*held, nullptr)(outcome); });
  });
  if (!queued) (*held)(Failure{Failure::Kind::overloaded, "overloaded: too many expensive searches are waiting"});
}

/// Until when a shortfall is worth waiting out.
TimePoint patience_for(replica::Shortfall shortfall, const ColumnJob& job,
                       const std::optional<replica::ReplicaView>& reading, WallTime now) {
  if (shortfall != replica::Shortfall::too_stale) return job.need.awaits_commits() ? job.deadline : TimePoint{};
  if (freshness_of(*reading, job.need, now).lag > kWatermarksStopped) return {};
  return std::min(job.deadline, Clock::now() + kWatermarkPatience);
}

void serve_within(Reactor& reactor, const ColumnJob& job, std::optional<TimePoint> until, OnAnswer done) {
  replica::Replica& replica = *job.layout->replica;
  const std::optional<replica::ReplicaView> reading = replica.read();
  const Watermark* watermark = reading ? reading->watermark.get() : nullptr;
  const WallTime now = wall_now();
  const replica::Shortfall shortfall = shortfall_of(watermark, job.need, now);
  if (shortfall == replica::Shortfall::none) return run_job(reactor, job, *reading, now, std::move(done));

  if (!until) until = patience_for(shortfall, job, reading, now);
  if (Clock::now() >= *until) return done(explain_shortfall(watermark, job.need, job.column, now));
  await_need(reactor.loop, replica, job.need, *until,
             [&reactor, job, until, done = std::move(done)] { serve_within(reactor, job, until, done); });
}

}  // namespace

void serve_locally(Reactor& reactor, const ColumnJob& job, OnAnswer done) {
  if (!job.layout->replica || job.layout->replica->column() != job.column) {
    return done(Failure{.detail = fmt::format("column {} has no node", raw(job.column)),
                        .cause = "the node at its address holds another column"});
  }
  serve_within(reactor, job, std::nullopt, std::move(done));
}

void await_need(http::Loop& loop, replica::Replica& replica, const replica::Need& need, TimePoint until,
                std::function<void()> done) {
  // The timer's task owns the wait until it runs; the replica merely brings it forward.
  struct Wait {
    Wait(http::Loop& loop, std::function<void()> then) : timer(loop), done(std::move(then)) {}

    void end() {
      timer.cancel();
      if (done) std::exchange(done, nullptr)();
    }

    http::Timer timer;
    std::function<void()> done;
  };
  const auto wait = std::make_shared<Wait>(loop, std::move(done));
  wait->timer.set(until, [wait] { wait->end(); });
  replica.notify(need, until, [&loop, weak = std::weak_ptr(wait)] {
    loop.post([weak] {
      if (const std::shared_ptr<Wait> woken = weak.lock()) woken->end();
    });
  });
}

}  // namespace freshet::cluster
