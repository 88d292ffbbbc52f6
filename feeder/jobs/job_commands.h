#pragma once

#include "common/runtime/command_line.h"

namespace freshet::jobs {

/// Adds `freshetctl jobs`.
void add_commands(Command& root);

}  // namespace freshet::jobs
