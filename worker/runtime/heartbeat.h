#pragma once

#include <functional>

namespace freshet::worker {

/// Long work calls this several times a second. It may renew a lease, and it throws to end the work.
using Heartbeat = std::function<void()>;

}  // namespace freshet::worker
