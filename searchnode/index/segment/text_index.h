#pragma once

#include "searchnode/index/postings/shortcuts.h"
#include "searchnode/index/postings/term_vectors.h"
#include "searchnode/index/segment/doc_map.h"
#include "searchnode/index/segment/stems.h"
#include "searchnode/index/segment/term_pairs.h"

namespace freshet::index {

/// The inverted index of one field in one segment. Immutable: its counts include deleted documents.
struct TextIndex {
  TextIndex() = default;
  TextIndex(const Field& indexed, ValuesByDoc values);
  /// Analyses nothing again. Terms that only dropped documents held are dropped too.
  TextIndex(std::span<const TextIndex* const> sources, const DocMap& map);

  std::size_t memory_bytes() const;
  void save(ArchiveWriter& out) const;
  void restore(ArchiveReader& in, const Field& indexed, DocId documents);

  Field field;        ///< how its text is analysed
  StringTable terms;  ///< sorted
  Stems stems;
  Postings postings;
  Shortcuts shortcuts;
  TermVectors vectors;
  PairFilter pairs;
  std::vector<Length> lengths;  ///< by document
  std::uint64_t documents_with_text = 0;
  std::uint64_t total_length = 0;

 private:
  /// Works out all that follows from the terms, `postings` and `lengths`.
  void derive();
};

}  // namespace freshet::index
