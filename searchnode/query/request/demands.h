#pragma once

#include <array>
#include <string_view>

#include "searchnode/query/operation.h"
#include "searchnode/query/request/parameters.h"

namespace freshet::query {

inline constexpr std::array<std::string_view, 4> kDemandParameters{"after_xid", "timeout_ms", "max_lag_ms",
                                                                   "allow_partial"};
inline constexpr std::chrono::milliseconds kMaxTimeout{120'000};

/// Takes what `parameters` say from them, and the rest from `defaults`. Throws `QueryError`.
Demands read_demands(const Parameters& parameters, CollectionIndex collection, const Demands& defaults = {});

/// Demands that satisfy both: the stricter freshness, and the longer time to reach it.
Demands combine(Demands a, const Demands& b);

}  // namespace freshet::query
