#pragma once

#include "worker/events/handler.h"

namespace freshet::events {

/// Posts to the consumer's `webhook`, over a connection that it keeps. Throws `UsageError` for wrong settings.
Handler webhook_handler(const ConsumerConfig& config);

}  // namespace freshet::events
