#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "searchnode/index/column_index.h"
#include "searchnode/index/filtering/selection.h"

namespace freshet::index {

struct TermCount {
  std::string term;
  std::uint64_t documents = 0;
};

/// One for each segment of a collection.
using Selections = std::vector<std::shared_ptr<const Selection>>;

/// The terms of a collection's text fields, counted over all live documents or a selection of them. Not thread-safe.
/// The view must outlive it.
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
  Lexicon(const ReadView& view, CollectionIndex collection, Selections scope);

  std::uint64_t documents() const;
  FieldTotals totals(FieldIndex field) const;
  /// How many documents hold the term in the field.
  std::uint64_t documents(FieldIndex field, std::string_view term) const;
  /// How many documents hold the term in any of the fields.
  std::uint64_t documents(std::span<const FieldIndex> fields, std::string_view term) const;
  /// The terms that have this stem in the field's language and that some document holds, in byte order.
  std::vector<TermCount> forms(FieldIndex field, std::string_view stem) const;
  /// The ways in which a word stands cut in two, as a term and a form of the rest: `t shirt` and `t shirts`, in byte
  /// order. In a field of long texts, two common terms may be given although they never meet.
  std::vector<std::string> splits(FieldIndex field, std::string_view word) const;
  Cursor terms(FieldIndex field) const { return {*this, field}; }

 private:
  std::uint64_t count(std::size_t place, FieldIndex field, std::uint32_t term) const;
  bool counts(std::size_t place, DocId doc) const;
  bool may_meet(std::size_t place, FieldIndex field, const Split& split) const;

  const CollectionState& state_;
  std::optional<Selections> scope_;
};

}  // namespace freshet::index
