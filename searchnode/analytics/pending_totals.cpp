#include "searchnode/analytics/pending_totals.h"

#include <algorithm>
#include <cmath>

#include "searchnode/analytics/query_text.h"

namespace freshet::analytics {

using searchdb::DayTotals;

void PendingTotals::add_search(const CountedSearch& search) {
  auto& queries = totals_[{search.day, search.collection}].queries;
  const std::string_view text = counted_form(search.typed);
  const std::uint64_t hash = query_hash(text);
  const bool has_room = queries_ < kMaxRows || queries.contains(hash);
  DayTotals::Query& query = queries[has_room ? hash : DayTotals::kOtherQueries];
  if (has_room && query.searches == 0) {
    query.text = text;
    ++queries_;
  }
  ++query.searches;
  query.no_results += search.found ? 0 : 1;
}

void PendingTotals::add_request(const CountedSearch& search, double took_ms) {
  const double doublings = std::log2(std::max(1.0, took_ms * 1000));
  const auto bucket = static_cast<std::size_t>(std::ceil(doublings * DayTotals::kBucketsPerDoubling));
  std::vector<std::uint64_t>& requests = totals_[{search.day, search.collection}].requests;
  requests.resize(std::max(requests.size(), bucket + 1));
  ++requests[bucket];
}

bool PendingTotals::add_click(const Click& click) {
  auto& searches = totals_[{click.query_id.day, click.collection}].clicks;
  const std::pair search(click.query_id.query_hash, click.query_id.serial);
  if (clicked_ == kMaxRows && !searches.contains(search)) return false;
  DayTotals::Clicks& clicks = searches[search];
  if (clicks.count++ == 0) ++clicked_;
  clicks.positions += click.position != 0 ? 1 : 0;
  clicks.position_sum += click.position;
  return true;
}

}  // namespace freshet::analytics
