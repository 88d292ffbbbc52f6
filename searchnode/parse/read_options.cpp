#include "searchnode/parse/read_options.h"

#include <algorithm>

namespace freshet::parse {
namespace {

template <typename T>
void add_once(std::vector<T>& items, T item) {
  if (std::ranges::count(items, item) == 0) {
    items.push_back(item);
  }
}

}  // namespace

ReadOptions parse_read_options(const Parameters& parameters, CollectionIndex collection, const ReadOptions& defaults) {
  using std::chrono::milliseconds;
  constexpr std::uint64_t kYearMs = 366ULL * 86'400'000;
  ReadOptions read_options = defaults;
  read_options.collections = {collection};
  if (const auto xid = parameters.count("after_xid", UINT64_MAX, "; pg_current_xact_id() gives one")) {
    add_once(read_options.after_xids, Xid{*xid});
  }
  if (const auto after = parameters.filled("after")) {
    if (*after != "now")
      throw QueryError(R"(after takes only "now"; for a transaction's id use after_xid, and for the next page cursor)");
    read_options.after_now = true;
  }
  if (const auto timeout = parameters.count("timeout_ms", kMaxTimeout.count())) {
    read_options.timeout = milliseconds(*timeout);
  }
  if (const auto lag = parameters.count("max_lag_ms", kYearMs)) {
    read_options.max_lag = milliseconds(*lag);
  }
  read_options.allow_partial = parameters.flag("allow_partial").value_or(defaults.allow_partial);
  return read_options;
}

ReadOptions combine(ReadOptions a, const ReadOptions& b) {
  for (const CollectionIndex collection : b.collections) {
    add_once(a.collections, collection);
  }
  for (const Xid xid : b.after_xids) {
    add_once(a.after_xids, xid);
  }
  a.after_now = a.after_now || b.after_now;
  if (b.max_lag) {
    a.max_lag = std::min(a.max_lag.value_or(*b.max_lag), *b.max_lag);
  }
  a.timeout = std::max(a.timeout, b.timeout);
  a.allow_partial = a.allow_partial && b.allow_partial;
  return a;
}

}  // namespace freshet::parse
