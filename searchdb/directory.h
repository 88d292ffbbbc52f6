#pragma once

#include <optional>
#include <vector>
#include "common/runtime/time.h"
#include "searchdb/generations.h"
#include "searchdb/membership.h"
#include "searchdb/migrations.h"
#include "searchdb/settings.h"

namespace freshet::searchdb {

/// What the search DB says of the cluster.
struct Directory {
  Identity identity;
  std::vector<StoredGeneration> generations;
  std::vector<Member> members;
  std::optional<TimePoint> read_at;  ///< empty if it is remembered from an earlier run
  Settings settings = {};
};

}  // namespace freshet::searchdb
