#pragma once

#include <stop_token>

#include "common/runtime/time.h"

namespace freshet {

/// A source that SIGTERM and SIGINT stop; a second signal ends the process at once. Call it once, before any thread
/// starts: it blocks both signals, and child processes must unblock them.
std::stop_source stop_on_signal();

/// Sleeps, and returns false as soon as a stop is requested.
bool sleep_for(const std::stop_token& stop, Duration duration);

}  // namespace freshet
