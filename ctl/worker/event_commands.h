#pragma once

#include "common/runtime/command_line.h"

namespace freshet::ctl {

/// Adds `freshetctl events`.
void add_event_commands(Command& root);

}  // namespace freshet::ctl
