#include "searchnode/api/event_stream.h"

#include <fmt/core.h>

#include "searchnode/api/credential.h"
#include "searchnode/api/native/operations.h"

namespace freshet::api {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kUsualHeartbeat{15'000};
constexpr milliseconds kShortestHeartbeat{1000};
constexpr milliseconds kLongestHeartbeat{60'000};

std::shared_ptr<const std::string> share_text(std::string text) {
  return std::make_shared<const std::string>(std::move(text));
}

}  // namespace

Duration heartbeat_of(parse::RequestText request) {
  const auto asked = parse::Parameters(request).count(kHeartbeatParameter, kLongestHeartbeat.count());
  return asked ? std::max(milliseconds(*asked), kShortestHeartbeat) : kUsualHeartbeat;
}

EventStream::EventStream(Call call, const Keyring& keyring, Duration heartbeat)
    : call_(std::move(call)),
      loop_(call_.exchange->loop()),
      keyring_(keyring),
      credential_(credential_of(call_.request(), *call_.route)),
      heartbeat_(heartbeat) {}

std::shared_ptr<EventStream> EventStream::open(Call call, const Keyring& keyring, Duration heartbeat) {
  auto stream = std::make_shared<EventStream>(std::move(call), keyring, heartbeat);
  // This closes the connection if the client goes before the first result, and `check` then notices.
  stream->call_.exchange->on_hang_up([] {});
  return stream;
}

void EventStream::send(std::shared_ptr<const std::string> event) {
  on_loop([this, event = std::move(event)] {
    if (!std::exchange(streaming_, true)) {
      call_.begin_stream("text/event-stream");
      write(share_text("retry: 1000\n"));
    }
    write(event);
  });
}

void EventStream::fail(Failure failure) {
  on_loop([this, failure = std::move(failure)] {
    report(failure.problem(), call_.detail_of(failure), failure.kind == Failure::Kind::refused);
  });
}

void EventStream::check() {
  on_loop([this] {
    if (streaming_ && Clock::now() + live::kSubscriberCheck - written_at_ > heartbeat_) {
      write(share_text(live::server_sent_event("heartbeat", "{}")));
    }
  });
}

void EventStream::end() {
  on_loop([this] { report(Problem::unavailable, "this node is stopping", true); });
}

void EventStream::on_loop(std::function<void()> task) {
  loop_.post([this, self = shared_from_this(), task = std::move(task)] {
    if (is_gone()) return;
    if (!call_.exchange->is_open()) return leave();
    if (wall_now() >= call_.grant.expires) return report(Problem::token_expired, "the token has expired", true);
    if (!is_still_admitted()) return report(Problem::unauthorized, "the key was revoked or changed", true);
    task();
  });
}

bool EventStream::is_still_admitted() {
  const std::shared_ptr<const Access> access = keyring_.current();
  if (access == std::exchange(admitted_by_, access)) return true;
  const auto scope_of = [](const Grant& grant) { return grant.scope ? *grant.scope : parse::Scope{}; };
  try {
    return scope_of(access->admit(credential_, wall_now())) == scope_of(call_.grant);
  } catch (const AccessDenied&) {
    return false;
  }
}

void EventStream::write(std::shared_ptr<const std::string> event) {
  written_at_ = Clock::now();
  call_.exchange->write(std::move(event));
}

void EventStream::report(Problem problem, const std::string& detail, bool last) {
  if (!streaming_) {
    call_.refuse(problem, detail);
    return leave();
  }
  write(share_text(live::server_sent_event("problem", http::problem(problem, detail).body)));
  if (last) {
    call_.exchange->end_stream();
    leave();
  }
}

void EventStream::leave() {
  call_.exchange.reset();
  mark_gone();
}

}  // namespace freshet::api
