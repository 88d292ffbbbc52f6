#pragma once

#include <memory>
#include <string>

#include "searchnode/api/call.h"
#include "searchnode/api/keyring.h"
#include "searchnode/live/subscriber.h"
#include "searchnode/parse/parameters.h"

namespace freshet::api {

/// How long the stream that a request asks for may be silent. Throws `QueryError`.
Duration heartbeat_of(parse::RequestText request);

/// One stream of server-sent events. Any thread may call it: the work is posted to the loop of its connection, which
/// alone touches that. The stream begins with its first result; a failure before that is an ordinary HTTP answer.
class EventStream final : public live::Subscriber, public std::enable_shared_from_this<EventStream> {
 public:
  /// On the call's loop. `keyring` must outlive the stream.
  static std::shared_ptr<EventStream> open(Call call, const Keyring& keyring, Duration heartbeat);
  EventStream(Call call, const Keyring& keyring, Duration heartbeat);

  void send(std::shared_ptr<const std::string> event) override;
  void fail(Failure failure) override;
  void check() override;
  void end() override;

 private:
  void on_loop(std::function<void()> task);
  /// Whether the keys that are in force still grant what they did.
  bool is_still_admitted();
  void write(std::shared_ptr<const std::string> event);
  void report(Problem problem, const std::string& detail, bool last);
  void leave();

  Call call_;
  http::Loop& loop_;
  const Keyring& keyring_;
  std::string credential_;
  std::shared_ptr<const Access> admitted_by_;
  Duration heartbeat_;
  bool streaming_ = false;
  TimePoint written_at_{};
};

}  // namespace freshet::api
