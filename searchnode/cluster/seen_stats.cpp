#include "searchnode/cluster/seen_stats.h"

#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "searchnode/query/message_codec.h"

namespace freshet::cluster {
namespace {

/// Of a shard's recent entries. Its older ones take as much.
constexpr std::size_t kSeenShardBytes = 1 << 20;
constexpr std::size_t kSeenEntryOverhead = 96;
/// Long queries and long lists of completions are seldom asked for again.
constexpr std::size_t kMaxSeenLookups = 128;
constexpr std::size_t kMaxSeenTermsPerColumn = 64;

/// The clock is left out: most of the time, nothing has expired since.
std::uint64_t key_of_scope(const Generation& generation, const Task& task) {
  Task scope{task.query, TermStatsRequest{.fields = task.stats_request->fields}};
  scope.query.now.reset();
  const std::string bytes = encode_request({.tasks = {std::make_shared<const Task>(std::move(scope))}});
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), raw(generation.id));
}

std::uint64_t key_of_lookup(std::uint64_t scope, const TermLookup& lookup) {
  return XXH3_64bits_withSeed(lookup.text.data(), lookup.text.size(), scope + raw(lookup.kind));
}

/// Every two words of a query are also looked up as one. Most pairs are new, and nearly none is a word.
bool joins_others(std::string_view text, const std::vector<TermLookup>& lookups) {
  return std::ranges::any_of(lookups, [&](const TermLookup& first) {
    return text.size() > first.text.size() && text.starts_with(first.text) &&
           std::ranges::any_of(lookups,
                               [&](const TermLookup& second) { return text.substr(first.text.size()) == second.text; });
  });
}

}  // namespace

const SeenStats::Entry* SeenStats::Shard::find(std::uint64_t key) {
  if (const auto found = recent.find(key); found != recent.end()) return &found->second;
  const auto old = older.extract(key);
  return old.empty() ? nullptr : &put(key, std::move(old.mapped()));
}

const SeenStats::Entry& SeenStats::Shard::put(std::uint64_t key, Entry entry) {
  const auto bytes_of = [](const Entry& counted) {
    std::size_t bytes = kSeenEntryOverhead + counted.found.capacity() * sizeof(FoundTerm);
    for (const TermStats& sizes : counted.sizes) bytes += sizeof sizes + sizes.fields.size() * sizeof(FieldSize);
    for (const FoundTerm& term : counted.found) bytes += term.text.size();
    return bytes;
  };
  if (recent_bytes >= kSeenShardBytes) {
    older = std::exchange(recent, {});
    recent_bytes = 0;
  }
  const auto [place, is_new] = recent.try_emplace(key);
  recent_bytes += bytes_of(entry);
  recent_bytes -= is_new ? 0 : bytes_of(place->second);
  return place->second = std::move(entry);
}

void SeenStats::put(std::uint64_t key, Entry entry) {
  Shard& shard = shard_of(key);
  const std::scoped_lock lock(shard.mutex);
  shard.put(key, std::move(entry));
}

std::vector<TermStats> SeenStats::guess(const Generation& generation, const Task& task) {
  const std::vector<TermLookup>& lookups = task.stats_request->lookups;
  if (lookups.size() > kMaxSeenLookups) return {};
  const std::uint64_t scope = key_of_scope(generation, task);
  std::vector<TermStats> columns;
  {
    const std::scoped_lock lock(shard_of(scope).mutex);
    const Entry* entry = shard_of(scope).find(scope);
    if (entry == nullptr || entry->sizes.size() != generation.columns) return {};
    columns = entry->sizes;
  }
  for (std::uint32_t place = 0; place < lookups.size(); ++place) {
    const std::uint64_t key = key_of_lookup(scope, lookups[place]);
    const std::scoped_lock lock(shard_of(key).mutex);
    const Entry* entry = shard_of(key).find(key);
    if (entry == nullptr && joins_others(lookups[place].text, lookups)) continue;
    if (entry == nullptr) return {};
    for (const FoundTerm& term : entry->found) {
      if (term.lookup >= columns.size()) return {};
      columns[term.lookup].found_terms.emplace_back(term).lookup = place;
    }
  }
  return columns;
}

void SeenStats::learn(const Generation& generation, const Task& task, std::span<const TermStats* const> columns) {
  const std::vector<TermLookup>& lookups = task.stats_request->lookups;
  if (lookups.size() > kMaxSeenLookups) return;
  const std::uint64_t scope = key_of_scope(generation, task);
  Entry sizes;
  for (const TermStats* stats : columns)
    sizes.sizes.push_back({.documents = stats->documents, .fields = stats->fields});
  put(scope, std::move(sizes));

  for (std::uint32_t place = 0; place < lookups.size(); ++place) {
    const auto found_in = [place](const TermStats* stats) {
      return std::ranges::equal_range(stats->found_terms, place, {}, &FoundTerm::lookup);
    };
    std::size_t terms = 0;
    for (const TermStats* stats : columns) terms += found_in(stats).size();
    if (terms > kMaxSeenTermsPerColumn * columns.size()) continue;
    Entry entry;
    entry.found.reserve(terms);
    for (std::uint32_t column = 0; column < columns.size(); ++column) {
      for (const FoundTerm& term : found_in(columns[column])) entry.found.emplace_back(term).lookup = column;
    }
    put(key_of_lookup(scope, lookups[place]), std::move(entry));
  }
}

}  // namespace freshet::cluster
