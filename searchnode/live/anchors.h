#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "searchnode/index/column_index.h"
#include "searchnode/query/messages.h"
#include "searchnode/query/scalar_view.h"

namespace freshet::live {

/// Numbers of a field that is no array, both ends included, as `as_double` gives them.
struct FieldRange {
  FieldIndex field = 0;
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

/// False for the key, a member and an array.
bool has_one_value(const FieldRef& field, const Collection& collection);
/// It never reverses the order of two numbers. Empty for null and for text.
std::optional<double> as_double(const ScalarView& value);

/// Something that a document has or lacks, and by which queries can be looked up.
struct Anchor {
  enum class Kind {
    always,       ///< every document has it
    term,         ///< `value` in a text field
    stem,         ///< any form of `value` in a text field
    term_prefix,  ///< a term that begins with `value`
    value,        ///< `value` in a field, an array, a member or the key
    value_prefix,
  };

  Kind kind = Kind::always;
  FieldRef field = {};
  Scalar value = {};
  std::optional<FieldRange> range = {};  ///< in which the document must also lie
};

using Anchors = std::vector<Anchor>;

/// Anchors of which every document that matches the query's text and filter has one, now and after any update. Among
/// the words and conditions that a match needs, it takes those that the fewest documents of `view` meet, and
/// narrows them to the rarest range.
Anchors anchors_of(const ColumnQuery& query, const index::ReadView& view);
/// Where a document must lie to come no later than the task's last hit. Empty unless a field of numbers leads its
/// order.
std::optional<FieldRange> range_of_hits(const Task& task, const Collection& collection);
/// For a task that asks for term statistics: in each of its fields, the stem of each of its words, and the longer half
/// of each way to cut one in two.
Anchors stems_asked_about(const Task& task, const index::ReadView& view);

}  // namespace freshet::live
