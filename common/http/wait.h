#pragma once

#include <functional>

#include "common/http/loop.h"

namespace freshet::http {

/// Call it on `loop`. Has `done` called there once: at `until`, or sooner if the function that is returned is called.
/// Any thread may call that, any number of times, and holding it keeps nothing alive.
std::function<void()> wait_until(Loop& loop, TimePoint until, std::function<void()> done);

}  // namespace freshet::http
