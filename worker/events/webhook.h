#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/config/config_value.h"
#include "worker/events/handler.h"

namespace freshet::events {

/// The `webhook-signature` of Standard Webhooks, with a signature for each key.
std::string webhook_signature(const std::vector<std::string>& keys, std::string_view id, std::int64_t unix_seconds,
                              std::string_view body);

/// Posts to the consumer's `webhook`, over a connection that it keeps. Throws `UsageError` for wrong settings.
Handler webhook_handler(const ConfigValue& consumer);

}  // namespace freshet::events
