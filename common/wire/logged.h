#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/schema/batch.h"
#include "common/schema/watermark.h"

namespace freshet {

/// Orders a generation's watermarks, whichever way they travel. Clocks do not: they can step back.
struct Stamp {
  Epoch epoch{};
  std::uint64_t serial = 0;  ///< counts the epoch's appends, from 1

  auto operator<=>(const Stamp&) const = default;
};

/// What one fenced append put in the log, and so may be published.
struct Logged {
  GenerationId generation{};
  Stamp stamp;
  std::vector<Batch> batches;          ///< one for every column, in order; an empty one tells its next sequence
  std::optional<Watermark> watermark;  ///< holds for each column at the end of its batch, whatever its own `next`
};

}  // namespace freshet
