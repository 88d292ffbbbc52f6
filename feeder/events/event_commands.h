#pragma once

#include "common/runtime/command_line.h"

namespace freshet::events {

/// Adds `freshetctl events`.
void add_commands(Command& root);

}  // namespace freshet::events
