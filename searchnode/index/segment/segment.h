#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/runtime/crypto.h"
#include "searchnode/index/segment/doc_values.h"
#include "searchnode/index/segment/list_doc_values.h"
#include "searchnode/index/segment/segment_cache.h"
#include "searchnode/index/segment/stored_values.h"
#include "searchnode/index/segment/text_index.h"
#include "searchnode/index/segment/vector_values.h"

namespace freshet::index {

/// Some documents of one collection, in key order. Which they are, and their text, is fixed when it is built;
/// afterwards documents are only deleted, and values set in place. A copy is a snapshot, and costs a few reference
/// counts.
class Segment {
 public:
  Segment() = default;
  /// From puts whose keys ascend. Fields get value orders if there are at least `ordered_from` documents.
  Segment(const Collection& collection, std::span<const Update* const> documents, DocId ordered_from);
  /// From the live documents of others. Fills `map`.
  Segment(std::span<const Segment> sources, DocId ordered_from, DocMap& map);

  /// Deleted documents included.
  DocId size() const { return frozen_->keys.size(); }
  DocId live() const { return size() - deleted(); }
  DocId deleted() const { return deletions_ ? deletions_->count : 0; }
  bool is_deleted(DocId doc) const { return deletions_ && has_bit(deletions_->bits, doc); }
  /// Null while there are none.
  const Bits* deletions() const { return deletions_ ? &deletions_->bits : nullptr; }
  /// Moves the live ones to the front, and counts them.
  std::size_t keep_live(std::span<DocId> docs) const;
  /// Whether one is a snapshot of the other.
  bool same_as(const Segment& other) const { return frozen_.same_as(other.frozen_); }
  /// Equal in all its snapshots. It is not saved.
  std::uint64_t id() const { return frozen_->id; }

  SegmentCache& cache() const { return *frozen_->cache; }

  const StringTable& keys() const { return frozen_->keys; }
  /// A live document, or `kNoDoc`. `hash` is `StringTable::hash(key)`.
  DocId find(std::string_view key, std::uint64_t hash) const;

  FieldIndex fields() const { return values_.size(); }
  // Each is null for a field that has no such part.
  const DocValues* values(FieldIndex field) const { return values_[field] ? &*values_[field] : nullptr; }
  const StoredValues* stored(FieldIndex field) const { return pointer_to(frozen_->fields[field].stored); }
  const TextIndex* text(FieldIndex field) const { return pointer_to(frozen_->fields[field].text); }
  const ListDocValues* lists(FieldIndex field) const { return pointer_to(frozen_->fields[field].lists); }
  const VectorValues* vectors(FieldIndex field) const { return pointer_to(frozen_->fields[field].vectors); }

  Value value(DocId doc, FieldIndex field) const;
  /// Start to bring a document's values into the cache: first its numbers and the places of its strings, then those.
  void prefetch_places(DocId doc, std::span<const FieldIndex> fields) const;
  void prefetch_strings(DocId doc, std::span<const FieldIndex> fields) const;
  /// Overwrites all of `put` but its collection.
  void read(DocId doc, Update& put) const;

  /// Ascending. It analyses the text again.
  std::vector<Ordinal> terms_of(DocId doc, FieldIndex field) const;

  // Statistics of a text field over the live documents.
  std::uint32_t doc_freq(FieldIndex field, Ordinal term) const;
  std::uint64_t documents_with_text(FieldIndex field) const;
  std::uint64_t total_length(FieldIndex field) const;

  /// Analyses the document's text again, to keep the statistics exact.
  void erase(DocId doc);
  /// For a field that `changes_in_place`.
  void set(DocId doc, FieldIndex field, const Value& value) { values_[field].edit().set(doc, value); }
  void replace_values(FieldIndex field, DocValues values) { values_[field] = Shared(std::move(values)); }
  /// The documents that are deleted here and were not in an earlier snapshot.
  std::vector<DocId> deleted_since(const Segment& earlier) const;

  std::size_t memory_bytes() const;
  void save(ArchiveWriter& out) const;
  void restore(ArchiveReader& in, const Collection& collection);
  /// Indexes the stored text again, for a segment that was restored from under another analysis.
  void reanalyze();

 private:
  struct FrozenField {
    std::optional<StoredValues> stored;
    std::optional<TextIndex> text;
    std::optional<ListDocValues> lists;
    std::optional<VectorValues> vectors;
  };
  struct Frozen {
    StringTable keys;
    std::vector<FrozenField> fields;
    std::uint64_t id = random_u64();
    std::shared_ptr<SegmentCache> cache = std::make_shared<SegmentCache>();
  };
  /// What deleted documents add to the counts of a `TextIndex`.
  struct DeadText {
    NumberArray doc_freq;  ///< by term; null is 0
    std::uint64_t documents = 0;
    std::uint64_t length = 0;
  };
  struct Deletions {
    Bits bits;
    DocId count = 0;
    std::vector<DeadText> text;  ///< by field
  };

  template <typename Part>
  static const Part* pointer_to(const std::optional<Part>& part) {
    return part ? &*part : nullptr;
  }
  void add_values(DocValues values, DocId ordered_from);
  void erase_text(DocId doc, FieldIndex field, DeadText& dead) const;
  void restore_deletions(ArchiveReader& in);

  Shared<Frozen> frozen_;
  Shared<Deletions> deletions_;
  std::vector<Shared<DocValues>> values_;  ///< by field
};

}  // namespace freshet::index
