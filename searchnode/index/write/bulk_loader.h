#pragma once

#include <deque>
#include <future>
#include <vector>

#include "common/schema/batch.h"
#include "searchnode/index/column_state.h"

namespace freshet::index {

/// Builds segments from puts whose keys all differ, one on each core. Not thread-safe. `schema` must outlive it.
class BulkLoader {
 public:
  struct Built {
    CollectionIndex collection;
    Segment segment;
  };

  BulkLoader(const Schema& schema, DocId max_documents, DocId ordered_from);

  /// Waits while every core is busy. This and `finish` throw `FormatError` for a bad update, maybe an earlier one.
  void add(const UpdateList& documents);
  std::vector<Built> finish();

 private:
  void start();
  void collect();

  const Schema& schema_;
  DocId max_documents_;
  DocId ordered_from_;
  UpdateList pending_;
  std::deque<std::future<std::vector<Built>>> running_;
  std::vector<Built> built_;
};

}  // namespace freshet::index
