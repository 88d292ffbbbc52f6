#include "searchnode/execute/vectors/nearest_search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "searchnode/index/filtering/condition.h"
#include "searchnode/index/vectors/list_reader.h"

namespace freshet::execute {
namespace {

using index::DocId;
using index::VectorEntry;

/// The index keeps at least so many candidates, since fewer say too little about when to stop.
constexpr double kLeastCandidates = 20;
/// It stops once all but the first of so many parts of what it has read gave no more than this share of them.
constexpr std::size_t kPatience = 3;
constexpr double kLateShare = 0.1;
// These two are numbers of vectors, for each square root of a segment's.
/// It reads at least so many codes.
constexpr double kLeastRead = 56;
/// To compare so many vectors costs about as much as to use the index.
constexpr double kMostScanned = 20;
constexpr double kDeviations = 1;

class NearestSearch {
 public:
  NearestSearch(const index::CollectionState& state, const NearestRequest& request, std::size_t count,
                Deadline& deadline)
      : state_(state),
        request_(request),
        deadline_(deadline),
        space_(state.segments[0]->vectors(request.field)->space()),
        scorer_(space_, request.vector),
        room_(std::max<std::size_t>(count, request.exact ? 0 : kLeastCandidates * request.effort)) {
    if (request.min_similarity) least_ = scorer_.least_closeness(*request.min_similarity);
  }

  void search(std::uint32_t segment, std::span<const Filter* const> filters) {
    place_ = segment;
    segment_ = &*state_.segments[segment];
    vectors_ = segment_->vectors(request_.field);
    if (vectors_->size() == 0) return;
    condition_ = index::Condition::of(*segment_, filters);
    deadline_.spend(256);
    if (condition_.estimate == 0) return;
    const auto size = static_cast<double>(vectors_->size());
    const double scanned = size * static_cast<double>(condition_.estimate) / segment_->size();
    const bool scans = scanned <= request_.effort * kMostScanned * std::sqrt(size) + 4 * static_cast<double>(room_);
    request_.exact || scans || vectors_->lists().size() == 0 ? scan() : read_lists();
  }

  std::vector<NearDoc> finish(std::size_t count) && {
    for (; heap_.size() > count; heap_.pop_back()) std::ranges::pop_heap(heap_, IsBetter{state_});
    std::vector<NearDoc> found(heap_.size());
    std::ranges::transform(heap_, found.begin(), &Candidate::doc);
    return found;
  }

 private:
  struct Candidate {
    NearDoc doc;
    std::size_t read = 0;  ///< how much of its segment's index had been read by then
  };
  struct IsBetter {
    const index::CollectionState& state;

    bool operator()(const Candidate& a, const Candidate& b) const {
      const auto key = [&](index::DocAddress at) { return state.segments[at.segment]->keys()[at.doc]; };
      return a.doc.similarity != b.doc.similarity ? a.doc.similarity > b.doc.similarity
                                                  : key(a.doc.address) < key(b.doc.address);
    }
  };

  void scan() {
    std::vector<DocId> docs;
    if (condition_.estimate < segment_->size() / 3) {
      condition_.list(docs);
      index::sort_unique(docs);
    } else {  // in the order in which the vectors lie
      docs.resize(vectors_->size());
      for (VectorEntry entry = 0; entry < docs.size(); ++entry) docs[entry] = vectors_->doc_of(entry);
    }
    for (std::size_t first = 0; first < docs.size(); first += index::kRunSize) {
      offer(std::span(docs).subspan(first, std::min(index::kRunSize, docs.size() - first)));
    }
  }

  // Where the near vectors lie in few lists, they all come early. Where they do not, they keep coming, and it reads on.
  void read_lists() {
    if (!tables_) tables_.emplace(scorer_.point());
    index::ListReader reader(vectors_->lists(), space_.metric, scorer_, *tables_,
                             static_cast<float>(kDeviations + std::log2(request_.effort) / 2));
    deadline_.spend(vectors_->lists().size() * steps_per_vector());
    const double passing =
        static_cast<double>(std::min<std::size_t>(condition_.estimate, segment_->live())) / segment_->size();
    double look_at =
        request_.effort * kLeastRead * std::sqrt(static_cast<double>(vectors_->size()) / std::sqrt(passing));
    std::vector<VectorEntry> picked;
    read_ = 0;
    while (const std::size_t size = reader.next_block()) {
      read_ += size;
      deadline_.spend(4 * steps_per_vector());
      reader.pick(least_, picked);
      // Several at once overlap their cache misses; but the sooner they raise the bar, the fewer follow.
      if (picked.size() >= 16) offer_entries(picked);
      if (reader.ends_list() && static_cast<double>(read_) >= look_at) {
        offer_entries(picked);
        if (has_settled()) return;
        look_at = 1.1 * static_cast<double>(read_);
      }
    }
    offer_entries(picked);
  }

  bool has_settled() const {
    if (heap_.size() < room_ && !request_.min_similarity) return false;
    const auto late = std::ranges::count_if(heap_, [&](const Candidate& candidate) {
      return candidate.doc.address.segment == place_ && candidate.read * kPatience > read_;
    });
    return static_cast<double>(late) * request_.effort <= kLateShare * static_cast<double>(heap_.size());
  }

  void offer_entries(std::vector<VectorEntry>& entries) {
    for (VectorEntry& entry : entries) entry = vectors_->doc_of(entry);
    offer(entries);
    entries.clear();
  }

  /// At most `kRunSize`, in any order.
  void offer(std::span<DocId> docs) {
    deadline_.spend(8 + docs.size());
    docs = docs.first(condition_.keep(docs));
    docs = docs.first(segment_->keep_live(docs));
    index::PerDoc<const char*> values;
    std::size_t count = 0;
    for (const DocId doc : docs) {
      if (const VectorEntry entry = vectors_->entry_of(doc); entry != index::kNoEntry) {
        docs[count] = doc;
        values[count++] = vectors_->value_at(entry);
      }
    }
    deadline_.spend(count * steps_per_vector());
    constexpr std::size_t kAtOnce = 8;
    std::array<double, kAtOnce> closeness;
    for (std::size_t first = 0, fetched = 0; first < count; first += kAtOnce) {
      for (; fetched < std::min(count, first + 2 * kAtOnce); ++fetched) {
        for (std::size_t byte = 0; byte < std::min<std::size_t>(space_.value_bytes(), 512); byte += 64) {
          __builtin_prefetch(values[fetched] + byte);
        }
      }
      const std::size_t some = std::min(kAtOnce, count - first);
      scorer_.score({&values[first], some}, closeness.data());
      for (std::size_t i = 0; i < some; ++i) {
        if (closeness[i] >= least_) keep({{scorer_.similarity(closeness[i]), {place_, docs[first + i]}}, read_});
      }
    }
  }

  void keep(const Candidate& candidate) {
    const IsBetter is_better{state_};
    if (request_.min_similarity && candidate.doc.similarity < *request_.min_similarity) return;
    if (heap_.size() == room_) {
      if (!is_better(candidate, heap_.front())) return;
      std::ranges::pop_heap(heap_, is_better);
      heap_.pop_back();
    }
    heap_.push_back(candidate);
    std::ranges::push_heap(heap_, is_better);
    if (heap_.size() == room_) least_ = scorer_.least_closeness(heap_.front().doc.similarity);
  }

  std::size_t steps_per_vector() const { return 1 + space_.value_bytes() / 128; }

  const index::CollectionState& state_;
  const NearestRequest& request_;
  Deadline& deadline_;
  const index::VectorSpace space_;
  const index::VectorScorer scorer_;
  std::optional<index::SignTables> tables_;
  const std::size_t room_;
  std::vector<Candidate> heap_;                              ///< the worst on top
  double least_ = -std::numeric_limits<double>::infinity();  ///< no lesser closeness can enter it

  // The present segment.
  std::uint32_t place_ = 0;
  const index::Segment* segment_ = nullptr;
  const index::VectorValues* vectors_ = nullptr;
  index::Condition condition_;
  std::size_t read_ = 0;
};

}  // namespace

std::vector<NearDoc> search_nearest(const index::CollectionState& state, std::span<const Filter* const> filters,
                                    const NearestRequest& request, std::size_t count, Deadline& deadline) {
  if (state.segments.empty() || count == 0) return {};
  NearestSearch search(state, request, count, deadline);
  for (std::uint32_t segment = 0; segment < state.segments.size(); ++segment) search.search(segment, filters);
  return std::move(search).finish(count);
}

}  // namespace freshet::execute
