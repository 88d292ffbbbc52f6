#include "searchnode/index/postings/shortcuts.h"

#include <algorithm>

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

}  // namespace

const Shortcuts::Slot* Shortcuts::slot_of(const Postings& postings, Ordinal term) const {
  return postings.blocks_of(term).size() < kLeastBlocks ? nullptr
                                                        : &slots_[postings.lists[term].first_block / kLeastBlocks];
}

const Champions* Shortcuts::champions(const Postings& postings, Ordinal term, std::span<const Length> lengths) const {
  const Slot* slot = slot_of(postings, term);
  return slot == nullptr ? nullptr : &slot->champions.get([&] { return choose_champions(postings, term, lengths); });
}

const Bits* Shortcuts::bits(const Postings& postings, Ordinal term, DocId documents) const {
  const Slot* slot = postings.count(term, term + 1) < documents / kSparsestBits ? nullptr : slot_of(postings, term);
  const auto make = [&] {
    Bits bits = no_bits(documents);
    postings.for_each(term, [&](DocId doc, std::uint32_t /*tf*/) { set_bit(bits, doc); });
    return bits;
  };
  return slot == nullptr ? nullptr : &slot->bits.get(make);
}

}  // namespace freshet::index
