#include "searchnode/index/write/merge_policy.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace freshet::index {

std::vector<std::size_t> choose_merge(std::span<const SegmentSize> segments, const MergeRule& rule) {
  std::vector<std::size_t> by_size(segments.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::stable_sort(by_size, std::greater{}, [&](std::size_t i) { return segments[i].live; });

  std::vector<std::size_t> chosen;
  for (auto lead = by_size.begin(); lead != by_size.end(); ++lead) {
    std::uint64_t documents = 0;
    std::uint64_t bytes = 0;
    bool full = false;
    const auto join = [&](std::size_t i) {
      full = full || bytes + segments[i].bytes > rule.max_bytes;
      const bool fits = documents + segments[i].live <= rule.max_documents &&
                        bytes + segments[i].bytes <= rule.max_bytes && segments[i].deleted <= rule.max_deleted;
      if (fits) {
        documents += segments[i].live;
        bytes += segments[i].bytes;
        chosen.push_back(i);
      }
      return fits;
    };
    chosen.clear();
    if (!join(*lead)) {
      continue;
    }
    std::for_each(lead + 1, by_size.end(), join);
    const auto live = static_cast<double>(segments[*lead].live);
    const auto deleted = static_cast<double>(segments[*lead].deleted);
    const double growth = full ? std::min(rule.growth, 1.0) : rule.growth;
    if (static_cast<double>(documents) - live >= growth * live || deleted >= rule.waste * (live + deleted)) {
      std::ranges::sort(chosen);
      return chosen;
    }
  }
  return {};
}

}  // namespace freshet::index
