#pragma once

#include "ctl/setup/installation.h"

namespace freshet::ctl {

/// Waits until `building` has taken the place of `replaced`, logging its progress, and tidies up. Gives the generation
/// that is then current. Throws if the build is abandoned. No `Installation` may exist meanwhile.
GenerationId finish_build(const Config& config, const searchdb::StoredGeneration& building, GenerationId replaced,
                          Duration lock_patience);

/// Drops the triggers that only a retired generation needed.
void drop_unused_triggers(Installation& installation, Duration lock_patience);

}  // namespace freshet::ctl
