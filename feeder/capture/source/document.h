#pragma once

#include <string>
#include <vector>

#include "common/pg/result.h"
#include "common/schema/update.h"

namespace freshet::capture {

/// What the primary holds for one key.
struct Document {
  enum class State { present, absent, unfit };

  Key key;
  State state = State::present;
  std::vector<Value> values = {};  ///< if present, one for each field
  std::string problem = {};        ///< if unfit, why it cannot be indexed
};

/// Roughly the memory that they take.
std::size_t text_bytes(const std::vector<Document>& documents);

/// The key from the first columns of a binary result, which are text.
Key decode_key(const Collection& collection, const pg::Row& row);

/// From a binary result of the key's parts, then each field's `field_expression`. NaN becomes null: it is neither
/// above nor below any price. A value that the field cannot hold makes the document unfit.
Document decode_row(const Collection& collection, const pg::Row& row);

}  // namespace freshet::capture
