#pragma once

#include <array>
#include <string_view>

#include <optional>
#include <vector>
#include "common/schema/schema.h"
#include "searchnode/parse/parameters.h"

namespace freshet::parse {

/// How fresh the columns that answer a request must be, and how long they may take.
struct ReadOptions {
  std::vector<CollectionIndex> collections;  ///< those that it reads
  std::vector<Xid> after_xids;               ///< more than one only where several searches come together
  bool after_now = false;
  std::optional<std::chrono::milliseconds> max_lag;
  std::chrono::milliseconds timeout{2000};
  bool allow_partial = false;
  std::optional<Column> only_column;  ///< if set, no other is asked
  bool uses_side_tables = true;       ///< their synonyms and rules must be as fresh as they are

  /// Whether a sound column may have to wait before it answers.
  bool is_strict() const { return after_now || !after_xids.empty() || max_lag.has_value(); }
};

inline constexpr std::array<std::string_view, 5> kReadOptionParameters{"after", "after_xid", "timeout_ms", "max_lag_ms",
                                                                       "allow_partial"};
inline constexpr std::chrono::milliseconds kMaxTimeout{120'000};

/// Takes what `parameters` say from them, and the rest from `defaults`. Throws `QueryError`.
ReadOptions parse_read_options(const Parameters& parameters, CollectionIndex collection,
                               const ReadOptions& defaults = {});

/// Demands that satisfy both: the stricter freshness, and the longer time to reach it.
ReadOptions combine(ReadOptions a, const ReadOptions& b);

}  // namespace freshet::parse
