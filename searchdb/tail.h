#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/schema/batch.h"
#include "common/schema/update.h"

namespace freshet::searchdb {

/// A stretch of one column's log, sorted by base key, to be merged into the base chunk by chunk. It knows no database.
class Tail {
 public:
  /// Takes a base key and the encoded put.
  using Emit = std::function<void(std::string_view, std::string_view)>;

  /// In the order of the log. Call `sort` after the last.
  void add(UpdateList updates);
  void sort();

  std::size_t size() const { return entries_.size(); }
  std::size_t memory() const { return update_bytes_ + entries_.size() * sizeof(Entry); }

  /// Whether an update that is not merged yet has a chunk key up to `last`; with no bound, whether there is any.
  bool touches(const std::optional<std::string>& last) const;
  /// Emits, in order, what `documents` become under those updates.
  void merge(const UpdateList& documents, const std::optional<std::string>& last, const Emit& emit);

 private:
  struct Entry {
    std::string key;
    std::string_view update;  ///< in `lists_`
    Update::Kind kind;
  };

  void merge_next_key(std::optional<std::string_view> document, const Emit& emit);

  std::deque<UpdateList> lists_;
  std::size_t update_bytes_ = 0;
  std::vector<Entry> entries_;
  std::size_t merged_ = 0;
  UpdateCodec codec_;
  Update document_;
  Update patch_;
};

}  // namespace freshet::searchdb
