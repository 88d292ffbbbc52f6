#include "searchnode/query/request/demands.h"

#include <algorithm>

namespace freshet::query {
namespace {

template <typename T>
void add_once(std::vector<T>& items, T item) {
  if (std::ranges::count(items, item) == 0) {
    items.push_back(item);
  }
}

}  // namespace

Demands read_demands(const Parameters& parameters, CollectionIndex collection, const Demands& defaults) {
  using std::chrono::milliseconds;
  constexpr std::uint64_t kYearMs = 366ULL * 86'400'000;
  Demands demands = defaults;
  demands.collections = {collection};
  if (const auto xid = parameters.count("after_xid", UINT64_MAX, "; pg_current_xact_id() gives one")) {
    add_once(demands.after_xids, Xid{*xid});
  }
  if (const auto timeout = parameters.count("timeout_ms", kMaxTimeout.count())) {
    demands.timeout = milliseconds(*timeout);
  }
  if (const auto lag = parameters.count("max_lag_ms", kYearMs)) {
    demands.max_lag = milliseconds(*lag);
  }
  demands.allow_partial = parameters.flag("allow_partial").value_or(defaults.allow_partial);
  return demands;
}

Demands combine(Demands a, const Demands& b) {
  for (const CollectionIndex collection : b.collections) {
    add_once(a.collections, collection);
  }
  for (const Xid xid : b.after_xids) {
    add_once(a.after_xids, xid);
  }
  if (b.max_lag) {
    a.max_lag = std::min(a.max_lag.value_or(*b.max_lag), *b.max_lag);
  }
  a.timeout = std::max(a.timeout, b.timeout);
  a.allow_partial = a.allow_partial && b.allow_partial;
  return a;
}

}  // namespace freshet::query
