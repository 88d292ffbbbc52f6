#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/runtime/time.h"
#include "common/schema/ids.h"

namespace freshet::capture {

struct CollectionStatus {
  GenerationId generation{};
  std::string name;
  std::string stall;  ///< why watermarks do not vouch for it; empty if they do
  bool scanning = false;
  std::int64_t scanned_rows = 0;
  std::int64_t estimated_rows = 0;
  std::size_t backlog = 0;  ///< keys that were polled and are not logged yet
  std::int64_t set_aside = 0;
};

struct SessionStatus {
  Epoch epoch{};
  std::optional<Duration> lag;  ///< since the poll of the last watermark
  std::vector<CollectionStatus> collections;
};

}  // namespace freshet::capture
