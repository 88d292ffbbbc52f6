#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "searchnode/index/column_index.h"

namespace freshet::index {

class StringList;

struct FieldTotals {
  std::uint64_t documents = 0;  ///< that have at least one token in the field
  std::uint64_t length = 0;     ///< the sum of their lengths
};

struct TermCount {
  std::string term;
  std::uint64_t documents = 0;
};

/// Some undeleted documents of one collection in one view.
struct Selection {
  std::vector<std::vector<std::uint64_t>> bits;  ///< for each segment; empty where none is selected
};

/// The terms of a collection's text fields, counted over the undeleted documents that pass a filter. Without a filter
/// each count is a lookup; with one it walks the term's postings. Not thread-safe. The view must outlive it.
class Lexicon {
 public:
  /// Walks a field's terms in byte order. It also meets terms of which no document counts: those must be ignored.
  class Cursor {
   public:
    /// Moves to the first term that is not before `term`, in either direction. A new cursor must seek first.
    void seek(std::string_view term);
    void next();
    bool done() const { return done_; }
    /// Valid as long as the view.
    std::string_view term() const { return term_; }
    std::uint64_t documents() const;

   private:
    friend class Lexicon;
    struct Place {
      const StringList* terms = nullptr;
      std::uint32_t segment = 0;
      std::uint32_t ordinal = 0;
    };

    Cursor(const Lexicon& lexicon, FieldIndex field);
    bool is_at_term(const Place& place) const;
    void find_least();

    const Lexicon* lexicon_;
    FieldIndex field_;
    std::vector<Place> places_;
    std::string_view term_;
    bool done_ = true;
  };

  Lexicon(const ReadView& view, CollectionIndex collection);
  Lexicon(const ReadView& view, CollectionIndex collection, Selection selection);

  std::uint64_t documents() const;
  FieldTotals totals(FieldIndex field) const;
  /// How many documents hold the term in the field.
  std::uint64_t documents(FieldIndex field, std::string_view term) const;
  /// How many documents hold the term in any of the fields.
  std::uint64_t documents(std::span<const FieldIndex> fields, std::string_view term) const;
  /// The terms that have this stem in the field's language and that some document holds, in byte order.
  std::vector<TermCount> forms(FieldIndex field, std::string_view stem) const;
  Cursor terms(FieldIndex field) const { return {*this, field}; }

 private:
  std::uint64_t count(std::size_t segment, FieldIndex field, std::uint32_t term) const;

  const CollectionState& state_;
  std::optional<Selection> scope_;
};

}  // namespace freshet::index
