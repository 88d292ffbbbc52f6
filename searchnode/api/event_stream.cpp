#include "searchnode/api/event_stream.h"

#include <fmt/core.h>

namespace freshet::api {
namespace {

constexpr auto kKeepAlive = std::chrono::seconds(15);

}  // namespace

void EventStream::send(std::shared_ptr<const std::string> event) {
  on_loop([this, event = std::move(event)] {
    if (!std::exchange(streaming_, true)) {
      call_.begin_stream("text/event-stream");
      write("retry: 1000\n");
    }
    write(*event);
  });
}

void EventStream::fail(Failure failure) {
  on_loop([this, failure = std::move(failure)] {
    report(failure.http_status(), call_.detail_of(failure), failure.kind == Failure::Kind::refused);
  });
}

void EventStream::check() {
  on_loop([this] {
    if (streaming_ && Clock::now() - written_at_ >= kKeepAlive) write(":\n\n");
  });
}

void EventStream::end() {
  on_loop([this] { report(503, "this node is stopping", true); });
}

void EventStream::on_loop(std::function<void()> task) {
  loop_.post([this, self = shared_from_this(), task = std::move(task)] {
    if (is_gone()) return;
    if (!call_.exchange->is_open()) return leave();
    if (wall_now() >= call_.grant.expires) return report(401, "the token has expired", true);
    task();
  });
}

void EventStream::write(std::string_view event) {
  written_at_ = Clock::now();
  call_.exchange->write(event);
}

void EventStream::report(int status, const std::string& detail, bool last) {
  if (!streaming_) {
    call_.refuse(status, detail);
    return leave();
  }
  write(live::server_sent_event("problem", http::problem(status, detail).body));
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
