#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/schema/update.h"
#include "searchdb/log_reader.h"

namespace freshet::searchdb {

/// What the base is sorted by: the collection in two big-endian bytes, then the key.
std::string base_key(CollectionIndex collection, std::string_view key);

inline constexpr std::size_t kChunkKeyBytes = 512;

/// As much of a base key as is safe to put in a B-tree. Documents that share it stay in one chunk.
inline std::string_view chunk_key(std::string_view key) {
  return key.substr(0, kChunkKeyBytes);
}

struct Chunk {
  std::string last_key;  ///< the chunk key of its last document
  UpdateList documents;  ///< puts, by base key
};

/// Up to `limit` chunks whose last key is above `after`, in order.
std::vector<Chunk> read_chunks(pg::Connection& connection, LogId log, const std::string& after, int limit);

/// Where the log's tail begins.
Sequence read_folded(pg::Connection& connection, LogId log);

}  // namespace freshet::searchdb
