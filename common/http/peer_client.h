#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "common/http/client.h"

namespace freshet::http {

/// Calls the cluster's nodes, over one link to each. It belongs to a loop. Calls must be safe to repeat: those on a
/// link that breaks are sent once more on a new one.
class PeerClient {
 public:
  /// A node of a release that has no links gets signed requests in plain HTTP, unless `encrypt` forbids that.
  PeerClient(Loop& loop, bool encrypt);
  ~PeerClient();

  /// As `Client::send`, for a POST without headers. A node that does not know `secret`, the cluster's, gives a 404.
  std::function<void()> send(const Endpoint& node, std::string_view secret, Request request, TimePoint deadline,
                             std::function<void(Reply)> done);

 private:
  struct Call;
  class Caller;
  class Links;
  std::shared_ptr<Links> links_;
};

/// One blocking call, on a link of its own. Throws `std::runtime_error` if no response comes in time.
Response call_node(const Endpoint& node, std::string_view secret, bool encrypt, const Request& request,
                   Duration timeout);

}  // namespace freshet::http
