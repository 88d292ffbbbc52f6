#pragma once

#include <cstdint>
#include <span>

#include "searchnode/execute/serve.h"

namespace freshet::cluster {

/// What a request takes a column's term statistics to be. Its first tasks ask for them, and the others were planned
/// with the guess.
struct Guess {
  std::uint32_t tasks = 0;   ///< none if nothing was guessed
  std::uint64_t digest = 0;  ///< of the replies to them
};

std::uint64_t digest_of(std::span<const TaskResult> replies);

/// As `execute::serve`. If the guess is wrong, the tasks that rest on it are not done, and have no replies.
ColumnResponsePtr serve_guessed(const ColumnRequest& request, Guess guess, const index::ReadView& view,
                                execute::Deadline deadline = {});

}  // namespace freshet::cluster
