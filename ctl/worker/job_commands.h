#pragma once

#include "common/runtime/command_line.h"

namespace freshet::ctl {

/// Adds `freshetctl jobs`.
void add_job_commands(Command& root);

}  // namespace freshet::ctl
