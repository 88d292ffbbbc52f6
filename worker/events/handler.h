#pragma once

#include <functional>
#include <string>

#include "worker/events/queue.h"
#include "worker/runtime/heartbeat.h"

namespace freshet::events {

/// Hands an event and its JSON to something outside the database, and throws unless that accepts it. It asks
/// `heartbeat` often, and gives up if that throws. One thread calls it.
using Handler = std::function<void(const Event& event, const std::string& json, const worker::Heartbeat& heartbeat)>;

}  // namespace freshet::events
