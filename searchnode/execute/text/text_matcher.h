#pragma once

#include <vector>

#include "searchnode/execute/text/clause_reader.h"

namespace freshet::execute {

/// Whether the plan has required or optional clauses. Without, every document scores 1.
bool has_words(const TextPlan& plan);

/// A text plan in one segment. It works on runs of documents, clause by clause, rather than on one document at a time:
/// the loops are short and tight, and a block of postings is unpacked once for all the documents that fall into it.
class TextMatcher {
 public:
  /// All three must outlive it.
  TextMatcher(const Segment& segment, const TextPlan& plan, Deadline& deadline);

  bool has_words() const { return has_words_; }
  /// No more documents match.
  std::size_t cost() const { return cost_; }
  /// No document gets more.
  Points max_score();
  /// Whether an exact score costs much more than one from frequencies.
  bool reads_positions();

  // These two are for a plan that has words.
  /// The end of a window that begins at `from` and holds about so many candidates.
  DocId horizon(DocId from, std::size_t postings);
  /// Replaces `out` with candidates in [from, to), ascending: at least the matches that get `floor` points.
  void list(DocId from, DocId to, Points floor, std::vector<DocId>& out);

  /// For a query of one word: replaces `out` with the documents that are likely to get most, ascending.
  std::optional<MaxScore> list_champions(bool only_heaviest, std::vector<DocId>& out);
  /// Whether telling a match needs positions.
  bool matches_by_position() const;

  /// Moves the matches to the front, and counts them. `listed` says that the documents come from `list`.
  std::size_t keep(std::span<DocId> docs, bool listed);
  /// Of documents that match.
  void score(Docs docs, Precision precision, double* scores);

 private:
  /// The most that one field gives, by its length.
  struct LengthBounds {
    static constexpr index::Length kLong = 63;

    FieldIndex field = 0;
    std::uint64_t known = 0;  ///< a bit for each of `points`
    std::array<Points, kLong + 1> points = {};
  };

  /// Appends at least the documents in [from, to) that have both.
  void list_both(ClauseReader& one, ClauseReader& other, DocId from, DocId to, std::vector<DocId>& out);
  void add_bounds_from_lengths(Docs docs, Points* points);
  void add_points(Docs docs, Precision precision, Points* points);
  /// Those that some alternative of the plan is in.
  std::span<const FieldIndex> fields();
  void read_clauses(TextPlan::Role role, std::vector<ClauseReader>& readers);
  void read_bonus();
  /// The clauses of which every match has one: the rarest required one, or else all that are optional.
  std::span<ClauseReader> leaders() { return required_.empty() ? optional_ : std::span(required_).first(1); }
  template <typename Visit>
  void for_each_scoring(Visit visit);

  const Segment& segment_;
  const TextPlan& plan_;
  Deadline& deadline_;
  bool has_words_;
  bool leaders_are_exact_ = false;
  bool bonus_is_read_ = false;
  std::size_t cost_ = 0;
  std::vector<ClauseReader> required_;  ///< the rarest first
  std::vector<ClauseReader> optional_;
  std::vector<ClauseReader> excluded_;
  std::vector<ClauseReader> bonus_;  ///< read when a score is first needed
  boost::container::small_vector<FieldIndex, 4> fields_;
  std::vector<LengthBounds> length_bounds_;
};

}  // namespace freshet::execute
