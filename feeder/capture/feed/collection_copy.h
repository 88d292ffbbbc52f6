#pragma once

#include <optional>
#include <unordered_set>
#include <vector>

#include "feeder/capture/outbox/outbox.h"
#include "feeder/capture/source/document.h"
#include "searchdb/document_cursor.h"

namespace freshet::capture {

/// Takes the place of a collection's first scan where another generation has the same documents, and reads them from
/// the search DB. Both generations hear of every change from the start on, so the new one reads those documents from
/// the primary, and the copy leaves them out. Not thread-safe.
class CollectionCopy {
 public:
  /// `poll` is the last of which the new generation has not heard in full.
  CollectionCopy(const Generation& from, CollectionIndex collection, std::uint64_t poll);

  /// The document has been read from the primary.
  void pass_over(const Key& key) { passed_.insert(key); }

  struct Step {
    std::vector<Document> documents = {};
    std::vector<Key> unfit = {};  ///< which the other generation has set aside
    bool done = false;
    std::string obstacle = {};  ///< why only a scan will do, if so
  };
  Step next(pg::Connection& primary, pg::Connection& search, const Position& vouched);
  std::size_t copied() const { return copied_; }

 private:
  Step begin(pg::Connection& primary, pg::Connection& search);

  GenerationId generation_;
  CollectionIndex index_;
  Collection collection_;
  std::uint32_t columns_;
  std::uint64_t poll_;
  std::uint32_t column_ = 0;
  std::optional<searchdb::DocumentCursor> cursor_;
  std::unordered_set<Key> passed_;
  std::size_t copied_ = 0;
};

}  // namespace freshet::capture
