#pragma once

#include <string>
#include <vector>

#include "common/config/collection_config.h"
#include "feeder/capture/source/columns.h"

/// SQL, on the row `s` of a source with these columns, for a vector field that has `from`.
namespace freshet::capture {

/// No token is shorter than a byte, so a model that reads 8,192 of them refuses no text.
inline constexpr std::size_t kMaxEmbeddedBytes = 8000;

/// The key in `freshet.embeddings` of the row's vector. Null if it has no text.
std::string embedding_hash_expression(const Collection& collection, const CollectionSource& source, const Field& field,
                                      const std::vector<SqlColumn>& columns);

/// A `bytea`: the stored vector as `array_send` gives it, which starts with a zero byte; else the text that is still to
/// be embedded, which has none; else null.
std::string embedding_expression(const Collection& collection, const CollectionSource& source, const Field& field,
                                 const std::vector<SqlColumn>& columns);

}  // namespace freshet::capture
