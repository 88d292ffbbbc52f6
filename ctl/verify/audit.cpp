#include "ctl/verify/audit.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "feeder/capture/feed/chunk_size.h"
#include "feeder/capture/source/value_hash.h"

namespace freshet::ctl {
namespace {

using capture::Document;

constexpr std::size_t kSuspectsAtOnce = 500;
/// A value that flips back and forth can pass one round by chance, at most one time in four.
constexpr int kRounds = 16;
/// Once there is drift, the verdict stands, and a rare false entry in the list costs only a needless repair.
constexpr int kRoundsAfterDrift = 2;

/// A document's values, or none if there is no document.
using Contents = std::optional<std::vector<Value>>;

std::uint64_t digest_of(const Document& document) {
  std::uint64_t digest = 0;
  for (const Value& value : document.values) digest = capture::hash_value(value, digest + 1);
  return digest;
}

std::map<Key, Contents> by_key(std::vector<Document> documents) {
  std::map<Key, Contents> contents;
  for (Document& document : documents) {
    if (document.state == Document::State::present) contents[document.key] = std::move(document.values);
  }
  return contents;
}

}  // namespace

struct Audit::Suspect {
  Key key;
  Contents primary;                ///< at the first look
  std::vector<FieldIndex> fields;  ///< in which the node has differed in every round
  bool on_node = false;

  /// Takes a round's evidence, and returns whether that clears it.
  bool cleared_by(const Contents& node, const Contents& primary_after) {
    on_node = node.has_value();
    if (primary.has_value() != primary_after.has_value()) return true;
    if (!primary || !node) return !primary && !node;
    std::erase_if(fields,
                  [&](FieldIndex i) { return (*primary)[i] != (*primary_after)[i] || (*primary)[i] == (*node)[i]; });
    return fields.empty();
  }
};

Audit::Audit(pg::Connection& primary, const Collection& collection, const CollectionSource& source,
             std::uint32_t columns)
    : primary_(primary), collection_(collection), source_(primary, collection, source), columns_(columns) {
  capture::ChunkSize size;
  std::optional<Key> after;
  do {
    const TimePoint start = Clock::now();
    capture::Source::Chunk chunk = source_.scan({after, size.rows()});
    size.observe(chunk.documents.size(), capture::text_bytes(chunk.documents), Clock::now() - start);
    for (Document& document : chunk.documents) {
      if (document.state == Document::State::unfit) ++unfit_;
      if (document.state == Document::State::present) expected_.push_back({document.key, digest_of(document)});
    }
    after = std::move(chunk.next);
  } while (after);
  std::ranges::sort(expected_, {}, &Expected::key);
}

std::vector<Drift> Audit::compare(NodeReader& node, Column column) {
  std::vector<Key> suspects;
  std::vector<bool> matched(expected_.size());
  node.walk(commit_barrier(), [&](const Document& document) {
    const auto found = std::ranges::lower_bound(expected_, document.key, {}, &Expected::key);
    if (found != expected_.end() && found->key == document.key && found->digest == digest_of(document)) {
      matched[found - expected_.begin()] = true;
    } else {
      suspects.push_back(document.key);
    }
  });
  for (std::size_t i = 0; i < expected_.size(); ++i) {
    if (!matched[i] && column_of(expected_[i].key, columns_) == column) suspects.push_back(expected_[i].key);
  }
  std::ranges::sort(suspects);
  suspects.erase(std::ranges::unique(suspects).begin(), suspects.end());
  return confirm(node, suspects);
}

std::vector<Drift> Audit::confirm(NodeReader& node, std::span<const Key> suspects) {
  std::vector<Drift> drift;
  for (std::size_t at = 0; at < suspects.size(); at += kSuspectsAtOnce) {
    const std::span<const Key> batch = suspects.subspan(at, std::min(kSuspectsAtOnce, suspects.size() - at));
    std::ranges::move(confirm_batch(node, batch, drift.empty() ? kRounds : kRoundsAfterDrift),
                      std::back_inserter(drift));
  }
  return drift;
}

std::vector<Drift> Audit::confirm_batch(NodeReader& node, std::span<const Key> keys, int rounds) {
  std::vector<FieldIndex> all_fields(collection_.fields.size());
  std::iota(all_fields.begin(), all_fields.end(), 0);
  std::map<Key, Contents> first = by_key(source_.read(keys));
  std::vector<Suspect> suspects;
  for (const Key& key : keys) suspects.push_back({key, std::move(first[key]), all_fields});

  for (; rounds > 0 && !suspects.empty(); --rounds) {
    std::vector<Key> open;
    open.reserve(suspects.size());
    for (const Suspect& suspect : suspects) open.push_back(suspect.key);
    std::map<Key, Contents> on_node = by_key(node.read(open, commit_barrier()));
    std::map<Key, Contents> after = by_key(source_.read(open));
    std::vector<Suspect> remaining;
    for (Suspect& suspect : suspects) {
      if (!suspect.cleared_by(on_node[suspect.key], after[suspect.key])) remaining.push_back(std::move(suspect));
    }
    suspects = std::move(remaining);
  }
  std::vector<Drift> drift;
  drift.reserve(suspects.size());
  for (const Suspect& suspect : suspects) drift.push_back({suspect.key, describe(suspect)});
  return drift;
}

/// A transaction that ends after all that has been read so far.
Xid Audit::commit_barrier() {
  return Xid{static_cast<std::uint64_t>(primary_.exec("select pg_catalog.pg_current_xact_id()")[0].integer(0))};
}

std::string Audit::describe(const Suspect& suspect) const {
  if (!suspect.primary) return "should not be there";
  if (!suspect.on_node) return "is missing";
  std::vector<std::string_view> names;
  names.reserve(suspect.fields.size());
  for (const FieldIndex field : suspect.fields) names.push_back(collection_.fields[field].name);
  return fmt::format("differs in {}", fmt::join(names, ", "));
}

}  // namespace freshet::ctl
