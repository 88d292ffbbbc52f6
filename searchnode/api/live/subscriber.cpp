#include "searchnode/api/live/subscriber.h"

#include <fmt/core.h>

namespace freshet::api {
namespace {

constexpr auto kKeepAlive = std::chrono::seconds(15);

}  // namespace

Subscriber::Subscriber(Call call, std::atomic<std::size_t>& count)
    : call_(std::move(call)), loop_(call_.exchange->loop()), count_(count) {
  ++count_;
}

void Subscriber::send(std::shared_ptr<const std::string> event) {
  on_loop([this, event = std::move(event)] {
    if (!std::exchange(streaming_, true)) {
      call_.begin_stream("text/event-stream");
      write("retry: 1000\n");
    }
    write(*event);
  });
}

void Subscriber::fail(cluster::Failure failure) {
  on_loop([this, failure = std::move(failure)] {
    report(failure.http_status(), call_.detail_of(failure), failure.kind == cluster::Failure::Kind::refused);
  });
}

void Subscriber::check() {
  on_loop([this] {
    if (streaming_ && Clock::now() - written_at_ >= kKeepAlive) write(":\n\n");
  });
}

void Subscriber::end() {
  on_loop([this] { report(503, "this node is stopping", true); });
}

void Subscriber::on_loop(std::function<void()> task) {
  loop_.post([this, self = shared_from_this(), task = std::move(task)] {
    if (gone_) return;
    if (!call_.exchange->is_open()) return leave();
    if (wall_now() >= call_.grant.expires) return report(401, "the token has expired", true);
    task();
  });
}

void Subscriber::write(std::string_view event) {
  written_at_ = Clock::now();
  call_.exchange->write(event);
}

void Subscriber::report(int status, const std::string& detail, bool last) {
  if (!streaming_) {
    call_.refuse(status, detail);
    return leave();
  }
  write(server_sent_event("problem", http::problem(status, detail).body));
  if (last) {
    call_.exchange->end_stream();
    leave();
  }
}

void Subscriber::leave() {
  call_.exchange.reset();
  gone_ = true;
  --count_;
}

std::string server_sent_event(std::string_view name, std::string_view data) {
  return fmt::format("event: {}\ndata: {}\n\n", name, data);
}

}  // namespace freshet::api
