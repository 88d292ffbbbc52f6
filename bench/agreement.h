#pragma once

#include <cstdint>

#include "bench/targets/target.h"

namespace freshet::bench {

/// Asks the first `count` queries of a kind, and tells how many answers are what a scan of the workload gives. It is
/// for a system in which no price has changed yet. Each ranks in its own way, so by relevance any ten matches are
/// right.
std::int64_t count_right_answers(const Workload& workload, Target& target, QueryKind kind, std::int64_t count);

}  // namespace freshet::bench
