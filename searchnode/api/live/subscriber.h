#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "searchnode/api/call.h"

namespace freshet::api {

/// One stream of server-sent events. Any thread may call it: the work is posted to the loop of its connection, which
/// alone touches that. The stream begins with its first result; a failure before that is an ordinary HTTP answer.
class Subscriber : public std::enable_shared_from_this<Subscriber> {
 public:
  /// `count` includes this subscriber until it is gone.
  Subscriber(Call call, std::atomic<std::size_t>& count);

  /// `event` is whole, and shared with others.
  void send(std::shared_ptr<const std::string> event);
  /// A refusal ends the stream; after any other failure it goes on.
  void fail(cluster::Failure failure);
  /// Notices a closed connection or an expired token, and keeps proxies from closing a quiet stream.
  void check();
  void end();
  bool is_gone() const { return gone_; }

 private:
  void on_loop(std::function<void()> task);
  void write(std::string_view event);
  void report(int status, const std::string& detail, bool last);
  void leave();

  Call call_;
  http::Loop& loop_;
  std::atomic<std::size_t>& count_;
  std::atomic<bool> gone_ = false;
  bool streaming_ = false;
  TimePoint written_at_{};
};

/// `data` must hold no line break, as compact JSON does not.
std::string server_sent_event(std::string_view name, std::string_view data);

}  // namespace freshet::api
