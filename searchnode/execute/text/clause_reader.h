#pragma once

#include <vector>

#include "searchnode/execute/text/alternative_reader.h"

namespace freshet::execute {

/// One clause in one segment: those of its alternatives that the segment has.
class ClauseReader {
 public:
  ClauseReader(const Segment& segment, const TextPlan& plan, const TextPlan::Clause& clause, Deadline& deadline);

  /// No more documents match.
  std::size_t cost() const { return cost_; }
  bool matches_by_position() const;
  Points max_score() const;

  /// The same for one field, in a text of this length.
  Points max_score(FieldIndex field, index::Length length) const;
  bool has_field(FieldIndex field) const;
  bool reads_positions() const;
  DocId horizon(DocId from, std::size_t postings);
  /// Finds and remembers the most that a document in [from, to) gets.
  Points find_bound(DocId from, DocId to);
  Points bound() const { return bound_; }
  /// As `AlternativeReader::list`. If `needed` is above 0, `find_bound` has been called for this window.
  void list(DocId from, DocId to, Points needed, std::vector<DocId>& out);

  /// As an alternative's: of all, or of the one in each field that has the greatest weight.
  MaxScore list_champions(bool only_heaviest, std::vector<DocId>& out);
  void add_presence(Docs docs, std::uint32_t* found);
  /// What matches of the plan get in one field.
  void add_points(FieldIndex field, RunVectors& run, Precision precision, Points* points);

 private:
  /// The alternatives [begin, end), which are of one field.
  struct FieldPart {
    std::size_t begin = 0;
    std::size_t end = 0;
    Points bound = 0;
  };

  std::span<AlternativeReader> alternatives_of(const FieldPart& part) {
    return std::span(alternatives_).subspan(part.begin, part.end - part.begin);
  }

  bool is_required_;
  std::vector<AlternativeReader> alternatives_;
  /// The alternatives that decide what matches. A word as it was typed adds nothing there to the same in all its forms.
  boost::container::small_vector<std::uint32_t, 4> matching_;
  boost::container::small_vector<FieldPart, 2> parts_;
  std::size_t cost_ = 0;
  Points bound_ = 0;
};

}  // namespace freshet::execute
