#pragma once

#include <optional>

#include "searchnode/index/column_index.h"
#include "searchnode/query/filter.h"
#include "searchnode/rewrite/synonyms.h"
#include "searchnode/rewrite/text_request.h"

namespace freshet::percolate {

/// An index of one document, made on first use, on which queries are planned and run as any search is. The arguments of
/// its constructor must outlive it. Not thread-safe.
class SingleDocument {
 public:
  /// `empty` is a column of the document's generation.
  SingleDocument(const index::ColumnState& empty, const Update& document) : empty_(empty), document_(document) {}

  const Update& document() const { return document_; }
  bool passes(const Filter& filter);
  bool matches(const rewrite::TextRequest& request, const rewrite::Synonyms& synonyms);

 private:
  const index::ReadView& view();

  const index::ColumnState& empty_;
  const Update& document_;
  std::optional<index::ReadView> view_;
};

}  // namespace freshet::percolate
