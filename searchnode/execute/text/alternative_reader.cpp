#include "searchnode/execute/text/alternative_reader.h"

#include <algorithm>
#include <bit>

namespace freshet::execute {
namespace {

using index::Block;
using index::Occurrence;

/// Beyond so many blocks, a bound costs more than it is likely to save.
constexpr std::size_t kMaxBoundBlocks = 32;
/// Of the terms of two neighbouring slots, that are looked up one by one.
constexpr std::size_t kMaxPairs = 16;

/// Keeps the starts after which the slot stands where it should.
void keep_followed(std::vector<Occurrence>& starts, std::span<const Occurrence> occurrences,
                   const TextPlan::Slot& slot) {
  auto next = occurrences.begin();
  std::size_t kept = 0;
  for (const Occurrence start : starts) {
    const std::uint64_t place = std::uint64_t{start.position} + slot.offset;
    while (next != occurrences.end() &&
           (next->doc < start.doc || (next->doc == start.doc && std::uint64_t{next->position} + slot.slack < place))) {
      ++next;
    }
    if (next != occurrences.end() && next->doc == start.doc && next->position <= place + slot.slack) {
      starts[kept++] = start;
    }
  }
  starts.resize(kept);
}

/// The same where each document's positions are a mask.
void keep_followed(std::span<std::uint32_t> starts, const std::uint32_t* occurrences, const TextPlan::Slot& slot) {
  constexpr std::int64_t kWidth = index::TermVectors::kMaxEntries;
  const std::int64_t nearest = std::max(std::int64_t{slot.offset} - slot.slack, 1 - kWidth);
  const std::int64_t furthest = std::min(std::int64_t{slot.offset} + slot.slack, kWidth - 1);
  if (nearest > furthest) {
    std::ranges::fill(starts, 0);
    return;
  }
  const std::int64_t distances = furthest - nearest + 1;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    std::uint64_t followed = (std::uint64_t{occurrences[i]} << kWidth) >> (kWidth + nearest);
    for (std::int64_t covered = 1; covered < distances; covered *= 2) {
      followed |= followed >> std::min(covered, distances - covered);
    }
    starts[i] &= followed;
  }
}

}  // namespace

AlternativeReader::AlternativeReader(const index::TextIndex& text, const TextPlan::Alternative& alternative,
                                     const TextPlan::FieldScoring& scoring, Use use, Deadline& deadline)
    : field_(alternative.field),
      text_(&text),
      deadline_(&deadline),
      bm25_(scoring, alternative.weight,
            alternative.constant || (alternative.slots.size() == 1 && alternative.slots[0].prefix)) {
  slots_.reserve(alternative.slots.size());
  for (const TextPlan::Slot& slot : alternative.slots) {
    if (slots_.emplace_back(text, slot, deadline).cost() <= slots_[lead_].cost()) {
      lead_ = slots_.size() - 1;
    }
    cost_ = slots_[lead_].cost();
    if (cost_ == 0) {
      return;
    }
  }
  if (use == Use::matching && cost_ >= index::Shortcuts::kLongList && text.vectors.knows_pairs()) look_up_pairs();
}

void AlternativeReader::look_up_pairs() {
  std::vector<DocId> buffer;
  for (std::size_t i = 1; i < slots_.size(); ++i) {
    SlotReader& left = slots_[i - 1];
    SlotReader& right = slots_[i];
    const std::size_t pairs = left.cursors().size() * right.cursors().size();
    const bool adjoin = right.slot().offset == (i == 1 ? 0 : left.slot().offset) + 1 && right.slot().slack == 0 &&
                        (i == 1 || left.slot().slack == 0);
    if (!adjoin || pairs == 0 || pairs > kMaxPairs) continue;
    std::vector<DocId> docs;
    for (const index::PostingCursor& first : left.cursors()) {
      for (const index::PostingCursor& second : right.cursors()) {
        const Docs some = index::find_pair(*text_, first.term(), second.term(), buffer);
        docs.insert(docs.end(), some.begin(), some.end());
        deadline_->spend(index::kBlockSize + some.size());
      }
    }
    if (pairs > 1) index::sort_unique(docs);
    if (docs.size() > cost_) continue;
    cost_ = docs.size();
    candidates_ = std::move(docs);
  }
}

bool AlternativeReader::includes(const AlternativeReader& other) const {
  const auto in_place_of = [](const SlotReader& ours, const SlotReader& theirs) {
    return ours.slot().offset == theirs.slot().offset && ours.slot().slack == theirs.slot().slack &&
           ours.includes(theirs);
  };
  if (is_phrase()) return std::ranges::equal(slots_, other.slots_, in_place_of);
  return std::ranges::any_of(other.slots_, [&](const SlotReader& slot) { return slots_[0].includes(slot); });
}

DocId AlternativeReader::horizon(DocId from, std::size_t postings) {
  if (!candidates_) return slots_[lead_].horizon(from, postings);
  const std::size_t end = std::ranges::lower_bound(*candidates_, from) - candidates_->begin() + postings;
  return end < candidates_->size() ? (*candidates_)[end] : kNoDoc;
}

Points AlternativeReader::bound_of(std::span<const Block> blocks) const {
  std::array<std::uint8_t, 3> shortest_less_one{UINT8_MAX, UINT8_MAX, UINT8_MAX};  // so that "none" is the greatest
  std::uint32_t max_tf = 0;
  for (const Block& block : blocks) {
    for (std::size_t i = 0; i < 3; ++i) {
      shortest_less_one[i] = std::min<std::uint8_t>(shortest_less_one[i], block.shortest[i] - 1);
    }
    max_tf = std::max<std::uint32_t>(max_tf, block.max_tf);
  }
  Points most = max_tf == UINT8_MAX ? max_score() : 0;
  for (std::uint32_t i = 0; i < 3; ++i) {
    if (shortest_less_one[i] != UINT8_MAX) {
      most = std::max(most, bm25_(i < 2 ? i + 1 : max_tf, shortest_less_one[i] + 1));
    }
  }
  return most;
}

// A phrase begins no more often than its first slot stands, so that slot bounds it.
Points AlternativeReader::bound(DocId from, DocId to) {
  SlotReader& slot = slots_[bm25_.is_constant() ? lead_ : 0];
  if (slot.cursors().empty()) {
    return max_score();
  }
  Points sum = 0;  // BM25 is concave: two terms together get no more than both would alone
  for (index::PostingCursor& cursor : slot.cursors()) {
    const std::span<const Block> blocks = cursor.blocks(from, to);
    if (!blocks.empty()) {
      const Points own = blocks.size() > kMaxBoundBlocks ? max_score() : bound_of(blocks);
      sum = sum == 0 || bm25_.counts_once() ? std::max(sum, own) : sum + own + 2;  // 2 for the rounding
    }
  }
  return std::min(sum, max_score());
}

void AlternativeReader::list(DocId from, DocId to, Points needed, std::vector<DocId>& out) {
  if (needed > 0 && !is_phrase() && slots_[0].cursors().size() == 1 && !bm25_.is_constant()) {
    list_competitive(slots_[0].cursors()[0], from, to, needed, out);
  } else if (needed > 0 && bound(from, to) < needed) {
    return;
  } else if (candidates_) {
    out.insert(out.end(), std::ranges::lower_bound(*candidates_, from), std::ranges::lower_bound(*candidates_, to));
  } else {
    slots_[lead_].list(from, to, out);
  }
}

void AlternativeReader::list_competitive(index::PostingCursor& cursor, DocId from, DocId to, Points needed,
                                         std::vector<DocId>& out) {
  const index::Postings& postings = text_->postings;
  std::array<DocId, index::kBlockSize> docs;
  for (const Block& block : cursor.blocks(from, to)) {
    if (bound_of({&block, 1}) < needed) {
      continue;
    }
    // Once the best hits have the term twice, the lengths of the documents that have it once are not even read.
    const bool once_will_do = block.shortest[0] != 0 && bm25_(1, block.shortest[0]) >= needed;
    postings.docs_of(block, docs.data());
    for (std::size_t i = 0; i < block.count; ++i) {
      const std::uint32_t tf = postings.tf(block, i);
      if ((once_will_do || tf > 1) && bm25_(tf, text_->lengths[docs[i]]) >= needed && docs[i] >= from && docs[i] < to) {
        out.push_back(docs[i]);
      }
    }
  }
}

MaxScore AlternativeReader::list_champions(std::vector<DocId>& out) {
  if (cost() < index::Shortcuts::kLongList) {
    list(0, text_->lengths.size(), 0, out);
    return {};
  }
  if (bm25_.is_constant()) return {max_score()};
  if (candidates_ && bm25_.counts_once()) return take_champions(index::shortest_of(*candidates_, text_->lengths), out);
  const std::span<index::PostingCursor> terms = slots_[0].cursors();
  if (is_phrase() || terms.empty() || (terms.size() > 1 && !bm25_.counts_once())) return {max_score()};
  MaxScore bound;
  for (index::PostingCursor& cursor : terms) {
    if (!index::Shortcuts::is_long(text_->postings, cursor.term())) {
      cursor.list(0, kNoDoc, out);
      continue;
    }
    bound.raise_to(take_champions(
        text_->shortcuts.champions(text_->postings, cursor.term(), text_->lengths, bm25_.counts_once()), out));
  }
  return bound;
}

MaxScore AlternativeReader::take_champions(const index::Champions& champions, std::vector<DocId>& out) const {
  out.insert(out.end(), champions.docs.begin(), champions.docs.end());
  const index::Block& rest = champions.rest;
  MaxScore bound{bound_of({&rest, 1}), rest.max_tf == UINT8_MAX ? 0 : kNoDoc};
  for (std::uint32_t kind = 0; kind < 3; ++kind) {
    const std::uint32_t tf = kind < 2 ? kind + 1 : rest.max_tf;
    if (rest.shortest[kind] != 0 && bm25_(tf, rest.shortest[kind]) == bound.most) {
      // Where length counts for nothing, longer ones tie too.
      const bool longer_get_less = bm25_(tf, rest.shortest[kind] + 1) < bound.most;
      bound.from = std::min(bound.from, longer_get_less ? champions.first_shortest[kind] : 0);
    }
  }
  return bound;
}

void AlternativeReader::add_presence(RunVectors& run, std::uint32_t* found) {
  const Docs docs = run.docs();
  if (is_pair()) {
    deadline_->spend(docs.size());
    return index::mark_members(*candidates_, docs, found);
  }
  if (!is_phrase() && (!slots_[0].prefers_vectors(run) || (!run.has_gathered(*text_) && slots_[0].has_bitmaps()))) {
    deadline_->spend(docs.size() * slots_[0].cursors().size());
    slots_[0].add_presence(docs, found);
    return;
  }
  PerDoc<std::uint32_t> tfs;
  find_frequencies(run, Precision::exact, tfs.data());
  for (std::size_t i = 0; i < docs.size(); ++i) {
    found[i] |= tfs[i] == 0 ? 0 : 1;
  }
}

void AlternativeReader::raise_points(RunVectors& run, Precision precision, Points* best) {
  const Docs docs = run.docs();
  PerDoc<std::uint32_t> tfs;
  find_frequencies(run, precision, tfs.data());
  const index::Length* lengths = text_->lengths.data();
  const Bm25 bm25 = bm25_;
  if (bm25.is_constant()) {
    for (std::size_t i = 0; i < docs.size(); ++i) best[i] = std::max(best[i], tfs[i] != 0 ? bm25.max_score() : 0);
    return;
  }
  for (std::size_t i = 0; i < docs.size(); ++i) {
    if (tfs[i] != 0) best[i] = std::max(best[i], bm25(tfs[i], lengths[docs[i]]));
  }
}

void AlternativeReader::raise_points_of_matches(RunVectors& run, Precision precision, Points* best) {
  if (!bm25_.counts_once() && !bm25_.is_constant()) return raise_points(run, precision, best);
  const Docs docs = run.docs();
  const index::Length* lengths = text_->lengths.data();
  const Bm25 bm25 = bm25_;
  for (std::size_t i = 0; i < docs.size(); ++i) {
    best[i] = std::max(best[i], bm25.is_constant() ? bm25.max_score() : bm25(1, lengths[docs[i]]));
  }
}

void AlternativeReader::find_frequencies(RunVectors& run, Precision precision, std::uint32_t* tfs) {
  const Docs docs = run.docs();
  deadline_->spend(docs.size() * slots_.size());
  if (is_pair() && bm25_.counts_once()) {
    std::fill_n(tfs, docs.size(), 0);
    return index::mark_members(*candidates_, docs, tfs);
  }
  if (is_phrase() ? text_->vectors.empty() : !slots_[0].prefers_vectors(run)) {
    return frequencies_from_postings(docs, precision, tfs);
  }
  if (!is_phrase() || (run.has_gathered(*text_) && slots_[lead_].prefers_vectors(run))) {
    return frequencies_from_vectors(run, precision, tfs);
  }
  PerDoc<DocId> buffer;
  std::ranges::copy(docs, buffer.begin());
  RunVectors some({buffer.data(), keep_complete({buffer.data(), docs.size()}, true)});
  if (2 * some.docs().size() > docs.size()) return frequencies_from_vectors(run, precision, tfs);
  std::fill_n(tfs, docs.size(), 0);
  if (some.docs().empty()) return;
  PerDoc<std::uint32_t> theirs;
  frequencies_from_vectors(some, precision, theirs.data());
  index::for_each_kept(docs, some.docs(), [&](std::size_t i, std::size_t j) { tfs[i] = theirs[j]; });
}

void AlternativeReader::frequencies_from_vectors(RunVectors& run, Precision precision, std::uint32_t* tfs) {
  const Docs docs = run.docs();
  count_in_vectors(run, {tfs, docs.size()});
  const index::TermVectors::Run& vectors = run.gather(*text_);
  PerDoc<DocId> long_ones;
  std::size_t count = 0;
  for (std::size_t i = 0; i < docs.size() && !vectors.is_complete(); ++i) {
    if (!vectors.has(i) && text_->lengths[docs[i]] != 0) long_ones[count++] = docs[i];
  }
  if (count != 0) {
    PerDoc<std::uint32_t> theirs;
    frequencies_from_postings({long_ones.data(), count}, precision, theirs.data());
    index::for_each_kept(docs, {long_ones.data(), count}, [&](std::size_t i, std::size_t j) { tfs[i] = theirs[j]; });
  }
}

void AlternativeReader::count_in_vectors(RunVectors& run, std::span<std::uint32_t> tfs) {
  std::copy_n(run.positions_of(*text_, slots_[0].entries()), tfs.size(), tfs.begin());
  for (const SlotReader& reader : std::span(slots_).subspan(1)) {
    keep_followed(tfs, run.positions_of(*text_, reader.entries()), reader.slot());
  }
  if (bm25_.is_constant() || bm25_.counts_once()) return;  // Any count but 0 will do.
  for (std::uint32_t& tf : tfs) tf = (tf & (tf - 1)) == 0 ? std::min(tf, 1U) : std::popcount(tf);
}

void AlternativeReader::frequencies_from_postings(Docs docs, Precision precision, std::uint32_t* tfs) {
  std::fill_n(tfs, docs.size(), 0);
  PerDoc<DocId> buffer;
  std::span<DocId> some(buffer.data(), docs.size());
  if (!is_phrase()) {
    slots_[0].add_frequencies(docs, tfs);
    if (precision == Precision::exact && slots_[0].cursors().size() != 1 && !bm25_.is_constant()) {
      std::ranges::copy(docs, some.begin());
      count_starts(docs, some.first(keep_where(some, [&](std::size_t i) { return tfs[i] > 1; })), tfs);
    }
    return;
  }
  std::ranges::copy(docs, some.begin());
  some = some.first(keep_complete(some, false));
  if (precision == Precision::exact) {
    count_starts(docs, some, tfs);
  } else {
    index::for_each_kept(docs, some, [&](std::size_t i, std::size_t) { tfs[i] = INT32_MAX; });
  }
}

std::size_t AlternativeReader::keep_complete(std::span<DocId> docs, bool only_cheaply) {
  PerDoc<std::uint32_t> found;
  if (candidates_) {
    std::fill_n(found.begin(), docs.size(), 0);
    index::mark_members(*candidates_, docs, found.data());
    return index::keep_flagged(docs, found.data());
  }
  for (std::size_t turn = 0; turn < slots_.size() && !docs.empty(); ++turn) {
    SlotReader& slot = slots_[(lead_ + turn) % slots_.size()];
    if (only_cheaply && slot.prefers_vectors(docs) && !slot.has_bitmaps()) {
      continue;
    }
    std::fill_n(found.begin(), docs.size(), 0);
    slot.add_presence(docs, found.data());
    docs = docs.first(keep_where(docs, [&](std::size_t i) { return found[i] != 0; }));
  }
  return docs.size();
}

void AlternativeReader::count_starts(Docs docs, Docs some, std::uint32_t* tfs) {
  if (some.empty()) {
    return;
  }
  slots_[0].find_occurrences(some, starts_);
  for (auto slot = slots_.begin() + 1; slot != slots_.end() && !starts_.empty(); ++slot) {
    slot->find_occurrences(some, occurrences_);
    deadline_->spend(4 * (starts_.size() + occurrences_.size()));
    keep_followed(starts_, occurrences_, slot->slot());
  }
  auto start = starts_.begin();
  index::for_each_kept(docs, some, [&](std::size_t i, std::size_t) {
    for (tfs[i] = 0; start != starts_.end() && start->doc == docs[i]; ++start) {
      ++tfs[i];
    }
  });
}

}  // namespace freshet::execute
