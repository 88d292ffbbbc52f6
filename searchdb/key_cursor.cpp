#include "searchdb/key_cursor.h"

#include <algorithm>

#include "searchdb/base.h"

namespace freshet::searchdb {
namespace {

void collect_put_keys(const UpdateList& updates, CollectionIndex collection, std::vector<Key>& keys) {
  UpdateCodec codec;
  Update update;
  for (std::size_t i = 0; i < updates.size(); ++i) {
    codec.decode(updates[i], update);
    if (update.kind == Update::Kind::put && update.collection == collection) {
      keys.push_back(update.key);
    }
  }
}

}  // namespace

// The tail comes before the base because compaction moves keys that way: none can slip past without a snapshot.
std::optional<std::vector<Key>> KeyCursor::next(pg::Connection& connection) {
  if (column_ == columns_) {
    return std::nullopt;
  }
  std::vector<Key> keys;
  if (!base_after_) {
    if (!read_tail(connection, keys)) {
      // Just below the collection's least key, which may be empty.
      base_after_ = collection_ == 0 ? "" : base_key(collection_ - 1, std::string(kChunkKeyBytes, '\xff'));
    }
  } else if (!read_base(connection, keys)) {
    ++column_;
    tail_end_.reset();
    tail_next_ = {};
    base_after_.reset();
  }
  return keys;
}

bool KeyCursor::read_tail(pg::Connection& connection, std::vector<Key>& keys) {
  const LogId log{generation_, Column{column_}};
  tail_next_ = std::max(tail_next_, read_folded(connection, log));
  const LogPage page = read_log(connection, log, {tail_next_});
  if (!tail_end_) {
    tail_end_ = page.head;
  }
  for (const Batch& batch : page.batches) {
    collect_put_keys(batch.updates, collection_, keys);
    tail_next_ = batch.next();
  }
  return page.outcome == LogPage::Outcome::trimmed || (!page.batches.empty() && tail_next_ < *tail_end_);
}

bool KeyCursor::read_base(pg::Connection& connection, std::vector<Key>& keys) {
  const std::vector<Chunk> chunks = read_chunks(connection, {generation_, Column{column_}}, *base_after_, 1);
  if (chunks.empty()) {
    return false;
  }
  collect_put_keys(chunks[0].documents, collection_, keys);
  base_after_ = chunks[0].last_key;
  return *base_after_ < base_key(collection_ + 1, "");
}

}  // namespace freshet::searchdb
