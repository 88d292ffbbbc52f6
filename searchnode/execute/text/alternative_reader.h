#pragma once

#include <optional>
#include <vector>

#include "searchnode/execute/text/points.h"
#include "searchnode/execute/text/run_vectors.h"
#include "searchnode/execute/text/slot_reader.h"

namespace freshet::execute {

/// A word or a phrase in one field of one segment.
class AlternativeReader {
 public:
  /// A phrase that only scores is never listed, and so is not worth looking up as a whole.
  enum class Use { matching, scoring };

  AlternativeReader(const index::TextIndex& text, const TextPlan::Alternative& alternative,
                    const TextPlan::FieldScoring& scoring, Use use, Deadline& deadline);

  FieldIndex field() const { return field_; }
  /// No more documents match. If 0, nothing else may be called.
  std::size_t cost() const { return cost_; }
  /// Whether `list` also gives documents that do not match, which only their positions tell.
  bool matches_by_position() const { return is_phrase() && !is_pair(); }
  Points max_score() const { return bm25_.max_score(); }

  /// No text of this length gets more. The greatest length stands for any.
  Points max_score(index::Length length) const {
    if (length == 0) return 0;
    return length == UINT16_MAX ? max_score() : bm25_(length, length);
  }
  /// Whether an exact score costs much more than one from frequencies.
  bool reads_positions() const { return is_phrase() && text_->vectors.empty(); }
  /// Whether it surely matches every document that the other does.
  bool includes(const AlternativeReader& other) const;
  DocId horizon(DocId from, std::size_t postings);
  /// No document in [from, to) gets more.
  Points bound(DocId from, DocId to);
  /// Appends, in any order, at least the documents in [from, to) that get `needed` points.
  void list(DocId from, DocId to, Points needed, std::vector<DocId>& out);

  /// Appends, in any order, the documents that are likely to get most, if it knows them.
  MaxScore list_champions(std::vector<DocId>& out);
  /// Sets the lowest bit of `found` for the documents that match.
  void add_presence(RunVectors& run, std::uint32_t* found);
  /// Raises `best` to each document's points.
  void raise_points(RunVectors& run, Precision precision, Points* best);
  /// The same for documents that are known to match.
  void raise_points_of_matches(RunVectors& run, Precision precision, Points* best);

 private:
  bool is_phrase() const { return slots_.size() > 1; }
  /// Whether `candidates_` are just the matches.
  bool is_pair() const { return candidates_ && slots_.size() == 2; }
  /// Sets `candidates_` from the two neighbouring slots that meet least often.
  void look_up_pairs();
  MaxScore take_champions(const index::Champions& champions, std::vector<DocId>& out) const;
  void list_competitive(index::PostingCursor& cursor, DocId from, DocId to, Points needed, std::vector<DocId>& out);
  Points bound_of(std::span<const index::Block> blocks) const;
  void find_frequencies(RunVectors& run, Precision precision, std::uint32_t* tfs);
  /// From the postings for those texts that are too long to have a vector.
  void frequencies_from_vectors(RunVectors& run, Precision precision, std::uint32_t* tfs);
  void count_in_vectors(RunVectors& run, std::span<std::uint32_t> tfs);
  void frequencies_from_postings(Docs docs, Precision precision, std::uint32_t* tfs);
  /// The documents that have a term of every slot, or of those slots that tell it more cheaply than term vectors.
  std::size_t keep_complete(std::span<DocId> docs, bool only_cheaply);
  /// Sets `tfs`, by position, for `some` of `docs`.
  void count_starts(Docs docs, Docs some, std::uint32_t* tfs);

  FieldIndex field_;
  const index::TextIndex* text_;
  Deadline* deadline_;
  Bm25 bm25_;
  std::vector<SlotReader> slots_;
  std::size_t lead_ = 0;  ///< the rarest slot
  std::size_t cost_ = 0;
  std::optional<std::vector<DocId>> candidates_;  ///< of a phrase of common terms, in place of its rarest slot's
  std::vector<index::Occurrence> starts_;
  std::vector<index::Occurrence> occurrences_;
};

}  // namespace freshet::execute
