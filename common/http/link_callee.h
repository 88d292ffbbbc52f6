#pragma once

#include <memory>

#include "common/http/connection.h"

namespace freshet::http {

/// Takes over a connection that has been upgraded to a link, and hands its calls to the server's handler. `socket`
/// belongs to the server's loop `slot`; any thread may call this.
void serve_link(Socket socket, std::shared_ptr<ServerState> server, std::size_t slot);

}  // namespace freshet::http
