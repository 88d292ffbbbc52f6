#pragma once

#include <span>

#include "searchnode/execute/index_names.h"
#include "searchnode/query/scalar_view.h"

namespace freshet::execute {

/// Reads a field, a member or the key in one segment as scalars, whichever way it is stored; of a folded keyword, its
/// identity. The segment must outlive it and what it returns.
class FieldReader {
 public:
  FieldReader(const Segment& segment, const FieldRef& field);

  /// The same, but that it reads a folded keyword as it is spelled.
  FieldReader unfolded() const {
    FieldReader copy = *this;
    copy.folded_ = false;
    return copy;
  }

  // At most one of these two is not null.
  const index::DocValues* values() const { return values_; }
  const index::ListDocValues* lists() const { return lists_; }
  bool holds_integers() const;

  /// What a number in `values()` stands for.
  ScalarView scalar_of(std::int64_t number) const;
  /// A document's entries in `lists()` that are of this member; for a whole attributes field, all.
  std::span<const Ordinal> entries(DocId doc) const;

  /// Of several values the least, as text.
  ScalarView value(DocId doc) const;
  /// Of several values the one that comes first. A member's is a number if it spells one.
  ScalarView sort_value(DocId doc, bool descending) const;
  /// An entry's value, which for a member is a number if it spells one.
  ScalarView typed_value(Ordinal entry) const;
  /// An entry's value as text.
  ScalarView text_of(Ordinal entry) const;

 private:
  const index::StringTable* keys_ = nullptr;
  const index::DocValues* values_ = nullptr;
  const index::ListDocValues* lists_ = nullptr;
  index::ListDocValues::Member member_;
  bool is_member_ = false;
  bool folded_ = false;
};

}  // namespace freshet::execute
