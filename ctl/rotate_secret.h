#pragma once

#include <cstdint>

#include "common/config/config.h"

namespace freshet::ctl {

/// Replaces the cluster's secret while it serves. `timeout_s` is for each of the steps that every process must follow.
int rotate_secret(const Config& config, std::int64_t timeout_s);

}  // namespace freshet::ctl
