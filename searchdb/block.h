#pragma once

#include <string>
#include <string_view>

#include "common/schema/batch.h"

namespace freshet::searchdb {

/// The stored form of updates [begin, end) of a list: a row of the log, or a chunk of the base. See docs/formats.md.
std::string encode_block(const UpdateList& updates, std::size_t begin, std::size_t end);

/// Throws `FormatError`.
UpdateList decode_block(std::string_view block);

}  // namespace freshet::searchdb
