#pragma once

#include <hwy/targets.h>

#include <random>

#include "tests/support/catch.h"

namespace freshet::testing {

/// Calls `check(random)` so many times with each set of kernels that this processor can run, from the same seed.
template <typename Check>
void on_each_instruction_set(int rounds, Check check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    CAPTURE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    std::mt19937 random(1);
    for (int round = 0; round < rounds; ++round) check(random);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace freshet::testing
