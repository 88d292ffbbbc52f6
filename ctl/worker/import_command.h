#pragma once

#include "common/runtime/command_line.h"

namespace freshet::ctl {

/// Adds `freshetctl import`.
void add_import_command(Command& root);

}  // namespace freshet::ctl
