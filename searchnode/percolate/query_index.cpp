#include "searchnode/percolate/query_index.h"

#include <algorithm>
#include <bitset>
#include <utility>

namespace freshet::percolate {
namespace {

constexpr Feature kEveryDocument = 0;
constexpr std::size_t kCountedFeatures = 1 << 18;
constexpr std::size_t kFewestBuckets = 1 << 10;
constexpr std::size_t kPostingsPerBucket = 16;
constexpr std::size_t kHeaderWords = 5;
constexpr std::size_t kMostCheckWords = 24;
/// Marks the last word of a clause. The other bits are the high ones of a feature.
constexpr std::uint16_t kEndsClause = 1 << 15;

using Posting = std::span<const std::uint16_t>;

std::uint16_t check_word(Feature feature) {
  return feature >> 17;
}

std::uint32_t join_words(Posting posting, std::size_t at) {
  return posting[at] | std::uint32_t{posting[at + 1]} << 16;
}

Feature feature_of(Posting posting) {
  return join_words(posting, 1);
}

QueryIndex::Id id_of(Posting posting) {
  return join_words(posting, 3);
}

template <typename Visit>
void for_each_posting(const std::vector<std::uint16_t>& bucket, Visit visit) {
  for (std::size_t at = 0; at < bucket.size(); at += bucket[at]) visit(Posting(&bucket[at], bucket[at]));
}

bool passes_checks(Posting posting, const std::bitset<kEndsClause>& present) {
  bool met = false;
  for (const std::uint16_t word : posting.subspan(kHeaderWords)) {
    met |= present[word % kEndsClause];
    if (word >= kEndsClause && !std::exchange(met, false)) return false;
  }
  return true;
}

}  // namespace

QueryIndex::QueryIndex() : buckets_(kFewestBuckets), doc_freqs_(kCountedFeatures) {}

QueryIndex::Id QueryIndex::add(const Needs& needs) {
  Id id = is_removed_.size();
  if (free_.empty()) {
    is_removed_.push_back(false);
  } else {
    id = free_.back();
    free_.pop_back();
    is_removed_[id] = false;
  }
  std::vector<std::pair<std::uint64_t, std::span<const Feature>>> by_cost;
  by_cost.reserve(needs.size());
  for (const std::vector<Feature>& clause : needs) by_cost.emplace_back(cost_of(clause), clause);
  if (needs.empty()) by_cost.emplace_back(0, std::span(&kEveryDocument, 1));
  std::ranges::sort(by_cost, {}, [](const auto& entry) { return entry.first; });

  std::vector<std::uint16_t> posting{0, 0, 0, static_cast<std::uint16_t>(id), static_cast<std::uint16_t>(id >> 16)};
  for (const auto& [cost, clause] : std::span(by_cost).subspan(1)) {
    if (clause.empty() || posting.size() + clause.size() > kHeaderWords + kMostCheckWords) continue;
    std::ranges::transform(clause, std::back_inserter(posting), check_word);
    posting.back() |= kEndsClause;
  }
  posting[0] = posting.size();
  for (const Feature feature : by_cost.front().second) {
    posting[1] = static_cast<std::uint16_t>(feature);
    posting[2] = static_cast<std::uint16_t>(feature >> 16);
    post(posting);
  }
  if (postings_ > kPostingsPerBucket * buckets_.size()) rehash(2 * buckets_.size());
  return id;
}

/// Where no document tells, a feature that many queries have is taken for common.
std::uint64_t QueryIndex::cost_of(std::span<const Feature> clause) const {
  std::uint64_t cost = 0;
  for (const Feature feature : clause) {
    cost += 1 + doc_freqs_[feature % kCountedFeatures] + buckets_[feature & (buckets_.size() - 1)].size() / 1024;
  }
  return cost;
}

void QueryIndex::post(Posting posting) {
  Bucket& bucket = buckets_[feature_of(posting) & (buckets_.size() - 1)];
  // Doubling would leave a quarter of all memory unused.
  if (bucket.size() + posting.size() > bucket.capacity()) bucket.reserve(bucket.size() * 5 / 4 + posting.size());
  bucket.insert(bucket.end(), posting.begin(), posting.end());
  ++postings_;
}

void QueryIndex::remove(Id id) {
  is_removed_[id] = true;
  removed_.push_back(id);
  if (4 * removed_.size() > is_removed_.size() + kFewestBuckets / 16) rehash(buckets_.size());
}

void QueryIndex::rehash(std::size_t buckets) {
  postings_ = 0;
  for (Bucket& old : std::exchange(buckets_, std::vector<Bucket>(buckets))) {
    for_each_posting(std::exchange(old, {}), [this](Posting posting) {
      if (!is_removed_[id_of(posting)]) post(posting);
    });
  }
  free_.insert(free_.end(), removed_.begin(), removed_.end());
  removed_.clear();
}

void QueryIndex::observe(std::span<const Feature> document) {
  for (const Feature feature : document) ++doc_freqs_[feature % kCountedFeatures];
}

std::vector<QueryIndex::Id> QueryIndex::find(std::span<const Feature> document) const {
  std::bitset<kEndsClause> present;
  for (const Feature feature : document) present[check_word(feature)] = true;
  std::vector<Id> found;
  const auto look_up = [&](Feature feature) {
    for_each_posting(buckets_[feature & (buckets_.size() - 1)], [&](Posting posting) {
      if (feature_of(posting) == feature && passes_checks(posting, present) && !is_removed_[id_of(posting)]) {
        found.push_back(id_of(posting));
      }
    });
  };
  look_up(kEveryDocument);
  std::ranges::for_each(document, look_up);
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

}  // namespace freshet::percolate
