#include "searchnode/index/postings/shortcuts.h"

#include <algorithm>
#include <bit>

#include "searchnode/index/storage/radix_sort.h"

namespace freshet::index {
namespace {

/// Enough for a first page under a filter that passes most documents.
constexpr std::size_t kChampions = 24;
/// Bits take at most so many for each posting.
constexpr std::size_t kSparsestBits = 128;

Champions choose_champions(const Postings& postings, Ordinal term, std::span<const Length> lengths) {
  struct Entry {
    DocId doc;
    std::uint32_t tf;
    Length length;
  };
  std::vector<Entry> entries;
  entries.reserve(postings.count(term, term + 1));
  std::uint64_t total_length = 0;
  postings.for_each(term, [&](DocId doc, std::uint32_t tf) {
    total_length += entries.emplace_back(Entry{doc, tf, lengths[doc]}).length;
  });
  // BM25 falls as this rises. It only has to be near a query's own order: `rest` is exact whichever are chosen.
  const double fixed = 2.0 / 3 * static_cast<double>(total_length) / static_cast<double>(entries.size());
  const auto weakness = [=](const Entry& entry) { return std::pair((fixed + entry.length) / entry.tf, entry.doc); };
  std::ranges::partial_sort(entries, entries.begin() + kChampions, {}, weakness);

  Champions champions;
  for (const Entry& entry : std::span(entries).first(kChampions)) {
    champions.docs.push_back(entry.doc);
  }
  std::ranges::sort(champions.docs);
  for (const Entry& entry : std::span(entries).subspan(kChampions)) {
    const std::size_t kind = std::min<std::size_t>(entry.tf, 3) - 1;
    const auto length = static_cast<std::uint8_t>(std::min<Length>(entry.length, UINT8_MAX));
    std::uint8_t& shortest = champions.rest.shortest[kind];
    DocId& first = champions.first_shortest[kind];
    if (shortest == 0 || std::pair(length, entry.doc) < std::pair(shortest, first)) {
      shortest = length;
      first = entry.doc;
    }
    champions.rest.max_tf = std::clamp<std::uint32_t>(entry.tf, champions.rest.max_tf, UINT8_MAX);
  }
  return champions;
}

std::vector<DocId> docs_with(const Postings& postings, Ordinal term) {
  std::vector<DocId> docs;
  docs.reserve(postings.count(term, term + 1));
  postings.for_each(term, [&](DocId doc, std::uint32_t /*tf*/) { docs.push_back(doc); });
  return docs;
}

}  // namespace

Champions shortest_of(Docs docs, std::span<const Length> lengths) {
  if (docs.size() <= kChampions) return {{docs.begin(), docs.end()}};
  std::vector<std::uint8_t> own(docs.size());
  for (std::size_t i = 0; i < docs.size(); ++i) own[i] = std::min<Length>(lengths[docs[i]], UINT8_MAX);
  std::array<std::uint32_t, UINT8_MAX + 1> counts{};
  for (const std::uint8_t length : own) ++counts[length];
  // All that are shorter than the shortest of the rest are champions, and so are the first `room` of its length.
  std::uint8_t shortest = 0;
  std::size_t room = kChampions;
  for (; counts[shortest] <= room; ++shortest) room -= counts[shortest];

  Champions champions{.rest = {.shortest = {shortest}, .max_tf = 1}, .first_shortest = {kNoDoc}};
  champions.docs.reserve(kChampions);
  for (std::size_t i = 0; i < docs.size(); ++i) {
    if (own[i] > shortest) continue;
    if (own[i] == shortest && room == 0) {
      champions.first_shortest[0] = std::min(champions.first_shortest[0], docs[i]);
      continue;
    }
    room -= own[i] == shortest ? 1 : 0;
    champions.docs.push_back(docs[i]);
  }
  return champions;
}

NextWords::NextWords(const Postings& postings, const TermVectors& vectors, Ordinal term) {
  std::vector<std::pair<Ordinal, DocId>> pairs;
  std::array<DocId, kBlockSize> buffer;
  for (const Block& block : postings.blocks_of(term)) {
    postings.docs_of(block, buffer.data());
    const Docs docs(buffer.data(), block.count);
    vectors.prefetch(docs);
    for (const DocId doc : docs) {
      vectors.for_each_next(doc, term, [&](Ordinal next) { pairs.emplace_back(next, doc); });
    }
  }
  radix_sort(pairs, std::bit_width(postings.lists.size()), [](const auto& pair) { return pair.first; });
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  for (const auto& [next, doc] : pairs) {
    if (!Shortcuts::is_long(postings, next)) continue;
    if (terms_.empty() || terms_.back() != next) {
      terms_.push_back(next);
      starts_.push_back(docs_.size());
    }
    docs_.push_back(doc);
  }
  docs_.shrink_to_fit();
  starts_.push_back(docs_.size());
  terms_.shrink_to_fit();
  starts_.shrink_to_fit();
}

Docs NextWords::followed_by(Ordinal next) const {
  const std::size_t at = std::ranges::lower_bound(terms_, next) - terms_.begin();
  if (at == terms_.size() || terms_[at] != next) return {};
  return Docs(docs_).subspan(starts_[at], starts_[at + 1] - starts_[at]);
}

const Champions& Shortcuts::champions(const Postings& postings, Ordinal term, std::span<const Length> lengths,
                                      bool counts_once) const {
  const Slot& slot = slot_of(postings, term);
  return counts_once ? slot.shortest.get([&] { return shortest_of(docs_with(postings, term), lengths); })
                     : slot.champions.get([&] { return choose_champions(postings, term, lengths); });
}

const NextWords& Shortcuts::next_words(const Postings& postings, Ordinal term, const TermVectors& vectors) const {
  return slot_of(postings, term).next_words.get([&] { return NextWords(postings, vectors, term); });
}

const Bits* Shortcuts::bits(const Postings& postings, Ordinal term, DocId documents) const {
  if (postings.count(term, term + 1) < std::max<std::size_t>(documents / kSparsestBits, kLongList)) return nullptr;
  return &slot_of(postings, term).bits.get([&] {
    Bits bits = no_bits(documents);
    postings.for_each(term, [&](DocId doc, std::uint32_t /*tf*/) { set_bit(bits, doc); });
    return bits;
  });
}

}  // namespace freshet::index
