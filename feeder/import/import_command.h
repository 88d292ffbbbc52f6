#pragma once

#include "common/runtime/command_line.h"

namespace freshet::importing {

/// Adds `freshetctl import`.
void add_command(Command& root);

}  // namespace freshet::importing
