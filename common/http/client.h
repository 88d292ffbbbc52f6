#pragma once

#include <functional>
#include <memory>
#include <string>

#include "common/http/loop.h"
#include "common/http/message.h"
#include "common/runtime/endpoint.h"

namespace freshet::http {

/// What came of a call: a response of any status, or why there was none.
struct Reply {
  Response response;
  std::string error;  ///< empty if there is a response
  bool timed_out = false;
};

/// Calls HTTP servers over connections that it keeps open. It belongs to one loop. Requests must be safe to repeat:
/// one that meets a connection that the server had closed is sent again on a new one.
class Client {
 public:
  explicit Client(Loop& loop);
  ~Client();

  /// `done` is called once, on the loop, and never from within `send`. Returns a function that gives the call up, by
  /// closing its connection; that does nothing once the call has ended.
  std::function<void()> send(const Endpoint& server, const Request& request, TimePoint deadline,
                             std::function<void(Reply)> done);

 private:
  class Call;
  struct Pool;
  std::shared_ptr<Pool> pool_;
};

}  // namespace freshet::http
