#include "ctl/verify/digests.h"

#include <algorithm>

#include "feeder/capture/feed/chunk_size.h"
#include "feeder/capture/source/value_hash.h"

namespace freshet::ctl {
namespace {

using capture::Document;

constexpr std::size_t kUnfitSampled = 20;

std::uint64_t digest_of(const Document& document) {
  std::uint64_t digest = 0;
  for (const Value& value : document.values) digest = capture::hash_value(value, digest + 1);
  return digest;
}

}  // namespace

Digests::Digests(capture::Source& source, const Collection& collection, std::uint32_t columns)
    : collection_(collection) {
  capture::ChunkSize size;
  std::optional<Key> after;
  do {
    const TimePoint start = Clock::now();
    capture::Source::Chunk chunk = source.scan({after, size.rows()});
    size.observe(chunk.documents.size(), capture::text_bytes(chunk.documents), Clock::now() - start);
    for (Document& document : chunk.documents) {
      if (document.state == Document::State::present) {
        expected_.push_back(
            {document.key, digest_of(document), column_of(collection, document.key, document.values, columns)});
      } else if (document.state == Document::State::unfit && ++unfit_ <= kUnfitSampled) {
        unfit_sample_.push_back(std::move(document));
      }
    }
    after = std::move(chunk.next);
  } while (after);
  std::ranges::sort(expected_, {}, &Expected::key);
}

std::vector<Key> Digests::suspects(audit::NodeReader& node, Xid barrier, Column column) const {
  std::vector<Key> keys;
  std::vector<bool> matched(expected_.size());
  node.walk(barrier, [&](const Document& document) {
    const auto found = std::ranges::lower_bound(expected_, document.key, {}, &Expected::key);
    if (found != expected_.end() && found->key == document.key && holds(column, collection_, found->column) &&
        found->digest == digest_of(document)) {
      matched[found - expected_.begin()] = true;
    } else {
      keys.push_back(document.key);
    }
  });
  for (std::size_t i = 0; i < expected_.size(); ++i) {
    if (!matched[i] && holds(column, collection_, expected_[i].column)) keys.push_back(expected_[i].key);
  }
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  return keys;
}

}  // namespace freshet::ctl
