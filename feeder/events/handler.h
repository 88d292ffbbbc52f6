#pragma once

#include <functional>
#include <string>

#include "feeder/events/queue.h"
#include "feeder/worker/checkpoint.h"

namespace freshet::events {

/// Hands an event and its JSON to something outside the database, and throws unless that accepts it. It asks
/// `checkpoint` often, and gives up if that throws. One thread calls it.
using Handler = std::function<void(const Event& event, const std::string& json, const worker::Checkpoint& checkpoint)>;

}  // namespace freshet::events
