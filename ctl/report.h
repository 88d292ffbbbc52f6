#pragma once

#include "common/runtime/command_line.h"

namespace freshet::ctl {

/// `freshetctl report`: what was searched for, and how well it went.
void add_report_command(Command& root);

}  // namespace freshet::ctl
