#pragma once

#include <memory>
#include <string>

#include "searchnode/api/call.h"
#include "searchnode/live/subscriber.h"

namespace freshet::api {

/// One stream of server-sent events. Any thread may call it: the work is posted to the loop of its connection, which
/// alone touches that. The stream begins with its first result; a failure before that is an ordinary HTTP answer.
class EventStream final : public live::Subscriber, public std::enable_shared_from_this<EventStream> {
 public:
  explicit EventStream(Call call) : call_(std::move(call)), loop_(call_.exchange->loop()) {}

  void send(std::shared_ptr<const std::string> event) override;
  void fail(Failure failure) override;
  void check() override;
  void end() override;

 private:
  void on_loop(std::function<void()> task);
  void write(std::string_view event);
  void report(int status, const std::string& detail, bool last);
  void leave();

  Call call_;
  http::Loop& loop_;
  bool streaming_ = false;
  TimePoint written_at_{};
};

}  // namespace freshet::api
