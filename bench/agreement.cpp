#include "bench/agreement.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>

#include "common/runtime/log.h"

namespace freshet::bench {
namespace {

/// Whether the title has the word or, if `whole` is false, one that starts with it.
bool title_has(const std::string& title, const std::string& word, bool whole) {
  return (' ' + title + ' ').find(' ' + word + (whole ? " " : "")) != std::string::npos;
}

bool listing_matches(const Query& query, const Listing& listing) {
  const bool in_category = listing.category == query.category;
  if (listing.status != "active") return false;
  if (query.kind == QueryKind::browse) return in_category;
  if (query.kind == QueryKind::filtered &&
      !(in_category && listing.price_cents >= query.min_cents && listing.price_cents <= query.max_cents)) {
    return false;
  }
  return std::ranges::all_of(query.text | std::views::split(' '), [&](const auto& part) {
    const std::string_view word(part.begin(), part.end());
    return listing.title.find(word) != std::string::npos &&
           title_has(listing.title, std::string(word), query.kind != QueryKind::prefix);
  });
}

std::int64_t sort_value(const Query& query, const Listing& listing) {
  if (query.kind == QueryKind::browse) return listing.ends_at.time_since_epoch().count();
  return query.kind == QueryKind::filtered ? listing.price_cents : 0;
}

/// What a scan finds for one query.
struct Expected {
  std::vector<std::int64_t> sort_values;
  std::unordered_map<std::string, std::int64_t> counts;

  void add(const Query& query, const Listing& listing) {
    sort_values.push_back(sort_value(query, listing));
    const std::int64_t cents = listing.price_cents;
    ++counts[listing.category];
    ++counts[listing.condition];
    ++counts[cents < 1000 ? "0" : cents < 5000 ? "1000" : cents < 20000 ? "5000" : "20000"];
  }
};

bool is_right(const Workload& workload, const Query& query, const Answer& answer, Expected& expected) {
  std::ranges::sort(expected.sort_values);
  if (std::set(answer.ids.begin(), answer.ids.end()).size() != std::min<std::size_t>(10, expected.sort_values.size())) {
    return false;
  }
  for (std::size_t i = 0; i < answer.ids.size(); ++i) {
    const Listing hit = workload.listing(answer.ids[i]);
    if (!listing_matches(query, hit) || sort_value(query, hit) != expected.sort_values.at(i)) return false;
  }
  if (query.kind != QueryKind::facets) return true;
  return answer.total == std::ssize(expected.sort_values) &&
         answer.counts.size() >= std::min<std::size_t>(20, expected.counts.size()) &&
         std::ranges::all_of(answer.counts,
                             [&](const auto& count) { return expected.counts[count.first] == count.second; });
}

}  // namespace

std::int64_t count_right_answers(const Workload& workload, Target& target, QueryKind kind, std::int64_t count) {
  std::vector<std::pair<Query, Expected>> cases(count);
  for (std::int64_t number = 0; number < count; ++number) cases[number].first = workload.query(kind, number);
  for (std::int64_t id = 1; id <= workload.size(); ++id) {
    const Listing listing = workload.listing(id);
    for (auto& [query, expected] : cases) {
      if (listing_matches(query, listing)) expected.add(query, listing);
    }
  }
  std::int64_t right = 0;
  for (auto& [query, expected] : cases) {
    Answer answer;
    target.search(target.request_for(query), &answer);
    if (is_right(workload, query, answer, expected)) {
      ++right;
    } else {
      log::warn("a scan gives another answer to: {}", target.request_for(query));
    }
  }
  return right;
}

}  // namespace freshet::bench
