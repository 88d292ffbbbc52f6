#include "searchdb/document_cursor.h"

#include "common/runtime/error.h"
#include "searchdb/base.h"

namespace freshet::searchdb {

// The tail comes before the base because compaction moves updates that way: none can slip past.
std::optional<std::vector<Update>> DocumentCursor::next(pg::Connection& connection) {
  if (done_) return std::nullopt;
  if (base_after_) return read_base(connection);
  read_tail(connection);
  return std::vector<Update>();
}

void DocumentCursor::read_tail(pg::Connection& connection) {
  const LogId log{generation_, column_};
  if (const Sequence folded = read_folded(connection, log); folded > tail_next_) {
    tail_.emplace();  // The base now has all that was read, and more.
    tail_next_ = folded;
  }
  const LogPage page = read_log(connection, log, {tail_next_});
  if (page.outcome == LogPage::Outcome::trimmed) return;
  if (page.outcome != LogPage::Outcome::read) throw FormatError("the log that is being read is no longer kept");
  tail_end_ = tail_end_.value_or(page.head);
  UpdateList own;
  Update update;
  for (const Batch& batch : page.batches) {
    for (std::size_t i = 0; i < batch.updates.size(); ++i) {
      codec_.decode(batch.updates[i], update);
      if (update.collection == collection_) own.push_back(batch.updates[i]);
    }
    tail_next_ = batch.next();
  }
  tail_->add(std::move(own));
  if (tail_next_ < *tail_end_) return;
  tail_->sort();
  // Just below the collection's least key, which may be empty.
  base_after_ = collection_ == 0 ? "" : base_key(collection_ - 1, std::string(kChunkKeyBytes, '\xff'));
}

std::vector<Update> DocumentCursor::read_base(pg::Connection& connection) {
  std::vector<Chunk> chunks = read_chunks(connection, {generation_, column_}, *base_after_, 1);
  const std::string end = base_key(collection_ + 1, "");
  const std::optional<std::string> last = chunks.empty() ? std::nullopt : std::optional(chunks[0].last_key);
  std::vector<Update> documents;
  // A chunk that has absorbed the one before begins with documents that were given already.
  tail_->merge(chunks.empty() ? UpdateList() : std::move(chunks[0].documents), last,
               [&](std::string_view key, std::string_view document) {
                 if (chunk_key(key) > *base_after_ && key < end) codec_.decode(document, documents.emplace_back());
               });
  done_ = !last || *last >= end;
  base_after_ = last.value_or("");
  return documents;
}

}  // namespace freshet::searchdb
