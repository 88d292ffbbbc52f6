#pragma once

#include <vector>

#include "searchnode/index/column_index.h"
#include "searchnode/query/messages.h"

namespace freshet::live {

/// Something that a document has or lacks, and by which queries can be looked up.
struct Anchor {
  enum class Kind {
    always,       ///< every document has it
    term,         ///< `value` in a text field
    stem,         ///< any form of `value` in a text field
    term_prefix,  ///< a term that begins with `value`
    value,        ///< `value` in a field, an array, a member or the key
    value_prefix,
    range,  ///< a number from `value` to `high`, both included; null is unbounded
  };

  Kind kind = Kind::always;
  FieldRef field = {};
  Scalar value = {};
  Scalar high = {};
};

using Anchors = std::vector<Anchor>;

/// Anchors of which every document that matches the query's text and filter has one, now and after any update. Among
/// the words and conditions that a match needs, it takes those that the fewest documents of `view` meet.
Anchors anchors_of(const ColumnQuery& query, const index::ReadView& view);
/// For a task that asks for term statistics: in each of its fields, the stem of each of its words, and the longer half
/// of each way to cut one in two.
Anchors stems_asked_about(const Task& task, const index::ReadView& view);

}  // namespace freshet::live
