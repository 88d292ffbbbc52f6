#pragma once

#include <string>
#include <vector>

#include "common/pg/result.h"
#include "common/schema/update.h"

namespace freshet::capture {

/// What the primary holds for one key.
struct Document {
  enum class State { present, absent, unfit, postponed };

  Key key;
  State state = State::present;
  std::vector<Value> values = {};  ///< if present, one for each field
  std::string problem = {};        ///< if unfit, why it cannot be indexed
  std::size_t bytes = 0;           ///< if postponed, its size: it was too large to come with the others
  /// The texts of vector fields that are null because they are not embedded yet.
  std::vector<std::pair<FieldIndex, std::string>> unembedded = {};
};

/// Leaves room for what the encoding adds to the values.
inline constexpr std::size_t kMaxRowBytes = kMaxUpdateBytes - (1 << 20);

/// Removes those documents, and gives their keys.
std::vector<Key> take_postponed(std::vector<Document>& documents);

/// Roughly the memory that they take.
std::size_t text_bytes(const std::vector<Document>& documents);

/// The key from the first columns of a binary result, which are text.
Key decode_key(const Collection& collection, const pg::Row& row);

/// From a binary result of the key's parts, each field's `field_expression`, the size of those, and whether they were
/// withheld for it. NaN becomes null: it is neither above nor below any price. A value that the field cannot hold makes
/// the document unfit.
Document decode_row(const Collection& collection, const pg::Row& row);

}  // namespace freshet::capture
