#include "worker/jobs/job_runner.h"

#include <algorithm>

#include "common/runtime/log.h"
#include "common/runtime/metrics.h"
#include "common/runtime/stop.h"
#include "worker/jobs/job_schema.h"
#include "worker/runtime/report.h"
#include "worker/runtime/statement.h"
#include "worker/runtime/watchdog.h"

namespace freshet::jobs {
namespace {

using namespace std::chrono_literals;

/// How often a worker looks whether another's run has ended or been abandoned.
constexpr Duration kRivalPoll = 200ms;
/// A job keeps no connection through a longer wait than this.
constexpr Duration kLongWait = 30s;
/// The primary's clock may jump, and a run by hand may be abandoned.
constexpr Duration kLongestSleep = 60s;

}  // namespace

JobRunner::JobRunner(JobConfig job, const worker::Context& context)
    : job_(std::move(job)), context_(context), task_(make_task(job_, context_)) {}

void JobRunner::follow_schedule() {
  worker::keep_connected(context_, "job " + job_.name, [this](pg::Connection& connection) {
    Duration idle{};
    {
      pg::Connection primary = std::move(connection);
      idle = serve(primary);
    }
    sleep_for(context_.stop, idle);
  });
}

JobRunner::Outcome JobRunner::run_now() {
  pg::Connection primary = worker::connect(context_.primary_url, "job " + job_.name, context_.abort);
  prepare(primary);
  RunStore runs(primary, job_);
  for (bool first = true; first || sleep_for(context_.stop, kRivalPoll / 4); first = false) {
    runs.observe();
    if (runs.try_lock()) {
      JobState state = runs.observe();
      if (!state.run) {
        Run run = runs.open(state.now, std::nullopt).value();
        return attempt(primary, runs, run, 1);
      }
      if (!state.run->running || state.run->due_at <= state.now) {
        return attempt(primary, runs, *state.run, job_.schedule ? job_.retry.max_attempts : 1);
      }
      runs.unlock();
    }
    if (first) {
      log::info("job {} is running; waiting for it to end", job_.name);
    }
  }
  return {.text = "stopped before it began"};
}

void JobRunner::prepare(pg::Connection& primary) const {
  require_schema(primary);
  worker::set_if_known(primary, "statement_timeout", {});
  worker::set_if_known(primary, "idle_in_transaction_session_timeout", job_.lease);
  // So that the server notices a cut-off worker during a long statement.
  primary.script("set tcp_keepalives_idle = 2; set tcp_keepalives_interval = 1");
  worker::set_if_known(primary, "tcp_user_timeout", job_.lease);
}

Duration JobRunner::serve(pg::Connection& primary) {
  prepare(primary);
  RunStore runs(primary, job_);
  for (Duration pause{}; sleep_for(context_.stop, pause);) {
    const JobState state = runs.observe();
    pause = std::min(state.due_at(), state.now + std::chrono::ceil<std::chrono::seconds>(kLongestSleep)) - state.now;
    if (pause > kLongWait) {
      return pause - 1s;
    }
    if (pause > 0s) {
      pause = state.run ? std::min(pause, kRivalPoll) : pause;
    } else if (runs.try_lock()) {
      do_what_is_due(primary, runs);
      runs.unlock();
    } else {
      if (state.run && state.run->overdue) {
        log::warn("job {}: ending the session of a worker that is past its timeout", job_.name);
        runs.evict();
      }
      pause = kRivalPoll;
    }
  }
  return {};
}

void JobRunner::do_what_is_due(pg::Connection& primary, RunStore& runs) {
  JobState state = runs.observe();
  if (state.due_at() > state.now) {
    return;
  }
  if (!state.run) {
    state.run = runs.open(job_.schedule->latest_until(state.now), job_.schedule->next_after(state.now));
  } else if (state.run->running) {
    constexpr std::string_view kAbandoned = "its worker died or lost its connection";
    log::warn("job {}: attempt {} was abandoned: {}", job_.name, state.run->attempt, kAbandoned);
    if (++state.run->failures >= job_.retry.max_attempts) {
      runs.fail(*state.run, kAbandoned);
      return;
    }
    runs.retry(*state.run, {}, kAbandoned);
  }
  if (state.run) {
    const TimePoint start = Clock::now();
    const Outcome outcome = attempt(primary, runs, *state.run, job_.retry.max_attempts);
    count(outcome.succeeded ? "succeeded" : "failed", Clock::now() - start);
    if (!outcome.succeeded) {
      log::warn("job {}: attempt {} failed: {}", job_.name, state.run->attempt, worker::printable(outcome.text));
    }
  }
}

JobRunner::Outcome JobRunner::attempt(pg::Connection& primary, RunStore& runs, Run& run, int max_failures) {
  runs.begin_attempt(run);
  const TimePoint deadline = Clock::now() + job_.timeout;
  std::string error;
  const worker::DeadlockGuard::Scope guarded(context_.shared.deadlocks, primary);
  try {
    return {.succeeded = true, .text = work(primary, runs, run, deadline)};
  } catch (const std::exception& thrown) {
    if (!primary.is_open()) {
      throw;
    }
    error = guarded.gave_way(thrown) ? "it gave way in a deadlock" : thrown.what();
    if (Clock::now() >= deadline) {
      error = fmt::format("timed out after {} ms", job_.timeout.count());
    }
  }
  if (primary.in_transaction()) {
    primary.script("rollback");
  }
  if (context_.interrupt.stop_requested()) {
    error = "it was interrupted";
    runs.retry(run, {}, error);
  } else if (++run.failures < max_failures) {
    runs.retry(run, job_.retry.delay(run.failures), error);
  } else {
    runs.fail(run, error);
  }
  return {.text = error};
}

std::string JobRunner::work(pg::Connection& primary, RunStore& runs, Run& run, TimePoint deadline) {
  // A command must be dead by the time its lease ends, even if the primary falls silent.
  primary.set_timeout(job_.kind == JobKind::command ? job_.lease / 2 : job_.timeout + job_.lease);
  primary.exec("discard temp");
  primary.exec("select set_config('freshet.scheduled_at', $1, false)", {format_time(run.scheduled_at)});
  TimePoint renewed = Clock::now();
  const worker::Heartbeat heartbeat = [&] {
    const TimePoint now = Clock::now();
    if (now >= deadline || context_.interrupt.stop_requested()) {
      throw std::runtime_error("cut short");
    }
    if (now - renewed > job_.lease / 4) {
      runs.renew(run);
      renewed = now;
    }
  };
  const worker::Watchdog watchdog(primary, deadline, context_.interrupt);
  return task_({primary, runs, run, heartbeat});
}

void JobRunner::count(const char* outcome, Duration took) const {
  // Prometheus keeps the label `job` for itself, and renames ours.
  context_.metrics
      .counter("freshet_job_attempts_total", "This worker's attempts.",
               {{"job", job_.name}, {"name", job_.name}, {"outcome", outcome}})
      .Increment();
  context_.metrics
      .latency("freshet_job_duration_seconds", "How long they took.", {{"job", job_.name}, {"name", job_.name}})
      .Observe(std::chrono::duration<double>(took).count());
}

}  // namespace freshet::jobs
